"""Causes that rest on a real linker's output, and fixes that are run. tests/unit has the other rules."""

import subprocess

import pytest

from support import elf, pe
from support.depscan import run, scan, verified_fix
from support.tools import link, write


def needing(here, *names, **description):
    return elf.library(here / "app/libapp.so", needs=list(names), **description)


def test_a_runpath_is_not_inherited(here):
    elf.library(here / "lib/liba.so", needs=["libb.so"])
    elf.library(here / "lib/libb.so")
    finding = scan(needing(here, "liba.so", runpath="$ORIGIN/../lib")).only("missing-library", "not-searched")
    assert "RUNPATH is not inherited" in finding["message"] and finding["chain"] == [
        "libapp.so",
        "liba.so",
        "libb.so",
    ]
    assert verified_fix(finding)["args"] == ["--path", str(here / "lib")]
    subprocess.run(finding["fixes"][-1]["command"], shell=True, check=True)
    scan(here / "app/libapp.so").sound()


def test_a_fix_is_quoted_for_the_shell(here):
    folder = here / "it's a `dir` & more"
    elf.library(folder / "liba.so")
    program = elf.program(here / "bin/app", needs=["liba.so"])
    command = verified_fix(scan(program).only("missing-library"))["command"]
    assert subprocess.run(["sh", "-c", f"{command}; exec {program}"], capture_output=True).returncode == 0
    pe.build(folder / "dep.dll", exports=["f"])
    command = verified_fix(
        scan(pe.build(here / "bin/app.exe", imports={"dep.dll": ["f"]})).only("missing-library")
    )["command"]
    assert command == r"""$env:PATH = "$PWD\" + '..\it''s a `dir` & more;' + $env:PATH"""


def test_a_stray_copy_early_on_the_path_shadows(here):
    elf.library(here / "stray/liba.so", defines=["old"])
    library = needing(here, "liba.so", uses=["old", "new"])
    options = ["--env", f"LD_LIBRARY_PATH={here}/stray:{here}/good"]
    scan(library, *options).only("missing-symbol", "unknown")
    elf.library(here / "good/liba.so", defines=["old", "new"])
    scan(
        library, *options, *verified_fix(scan(library, *options).only("missing-symbol", "shadowed"))["args"]
    ).sound()


@pytest.mark.parametrize(
    "content, cause, words",
    [
        ("", "not-a-library", "empty"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "not-a-library", "Git LFS"),
        ("liba.so.1.2", "not-a-library", "symbolic link"),
        ("/* GNU ld script */\nGROUP ( liba.so.1 )", "not-a-library", "linker script"),
        (600, "truncated", "cut short"),
        (None, "not-a-library", "dangling"),
    ],
)
def test_not_a_library_is_a_finding_and_the_scan_goes_on(here, content, cause, words):
    sound = elf.library(here / "lib/libb.so")
    if content is None:
        link(here / "lib/liba.so", "gone")
    else:
        write(here / "lib/liba.so", sound.read_bytes()[:content] if isinstance(content, int) else content)
    report = scan(needing(here, "liba.so", "libb.so"), "--path", here / "lib")
    assert words in report.only("unusable-library", cause)["message"] and report.path_of("libb.so") == sound


@pytest.mark.parametrize("runtime, warned", [("14.29.30139.0", True), ("14.40.1.0", False)])
def test_an_old_cpp_runtime(here, runtime, warned):
    pe.build(here / "msvcp140.dll", exports=["f"], version=runtime)
    report = scan(pe.build(here / "lib.dll", imports={"msvcp140.dll": ["f"]}, linker=(14, 41)))
    assert [
        ("14.41" in finding["message"], "14.29" in finding["message"], finding["code"])
        for finding in report.findings
    ] == [(True, True, "old-runtime")] * warned


def test_an_executable_stack_matters_only_under_dlopen(here):
    library = elf.library(here / "liba.so", flags=["-z", "execstack"])
    assert [finding["code"] for finding in scan(library).findings] == ["not-portable"]
    scan(elf.program(here / "app", needs=["liba.so"], rpath=here)).sound()


def test_explain_covers_every_code_and_cause():
    listing = run("explain").stdout
    assert "missing-library" in listing and "cxx-abi" in listing
    assert (
        run("explain", "shadowed").stdout.startswith("shadowed: ")
        and run("explain", "nonsense").returncode == 2
    )


def test_the_runpath_fix_covers_every_importer(here):
    for importer, name in [("liba.so", "libx.so"), ("libb.so", "liby.so")]:
        elf.library(here / "app" / importer, needs=[name])
        elf.library(here / "app/more" / name)
    program = elf.program(here / "app/app", needs=["liba.so", "libb.so"], runpath="$ORIGIN")
    subprocess.run(scan(program).only("missing-library")["fixes"][-1]["command"], shell=True, check=True)
    assert subprocess.run([program], capture_output=True).returncode == 0

"""--command, and what a TARGET that is no binary suggests."""

import subprocess

import pytest

from support import depscan, elf, pe
from support.pythons import Venv
from support.tools import link, write


def script(path, content):
    write(path, content).chmod(0o755)
    return path


def starts(path):
    try:
        return subprocess.run([path], capture_output=True).returncode == 0
    except OSError:
        return False


def scan(here, name, **variables):
    return depscan.scan("--command", name, env={"PATH": f"{here}/first:{here}/bin:/usr/bin", **variables})


def test_a_name_on_path_through_a_link(here):
    elf.library(here / "opt/lib/liba.so")
    program = elf.program(here / "opt/bin/tool-2", needs=["liba.so"], runpath="$ORIGIN/../lib")
    write(here / "first/tool", "not executable, so a shell passes over it")
    assert starts(link(here / "bin/tool", program))
    scan(here, "tool").sound()
    (here / "opt/lib/liba.so").unlink()
    scan(here, "tool").only("missing-library")


def test_a_command_that_does_not_exist(here):
    done = depscan.run("--command", "no-such-tool", env={"PATH": "/usr/bin"})
    assert done.returncode == 2 and "no command on PATH" in done.stderr


@pytest.mark.parametrize(
    "start",
    [
        "#!{python}",
        "#!/usr/bin/env python",
        "#!/usr/bin/env -S python -u",
        "#!/bin/sh\n" + "'" * 3 + 'exec\' "{python}" "$0" "$@"\n\' ' + "'" * 3,
    ],
)
def test_a_python_entry_point(venv, here, start):
    venv.module("tool/__init__.py")
    venv.module("tool/cli.py", "from . import _native\ndef main(): pass\n")
    venv.extension("tool/_native", needs=["libnowhere.so.1"])
    entry = script(
        here / "bin/tool", start.format(python=venv.python) + "\nfrom tool.cli import main\nmain()\n"
    )
    path = f"{here}/bin:{venv.folder}/bin:/usr/bin"
    assert b"libnowhere" in subprocess.run([entry], env={"PATH": path}, capture_output=True).stderr
    assert scan(here, "tool", PATH=path).only("missing-library")["chain"] == [
        "tool",
        "_native",
        "libnowhere.so.1",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("#!/no/such/python\n", "not-installed"),
        ("#!/usr/bin/env no-such-python\n", "not-installed"),
        ("#!/bin/sh\r\ntrue\r\n", "badly-built"),
        ("#!/usr/bin/env sh\r\ntrue\r\n", "badly-built"),
        ("\ufeff#!/bin/sh\n", "badly-built"),
    ],
)
def test_an_interpreter_that_cannot_start(here, content, cause):
    assert not starts(script(here / "bin/tool", content))
    scan(here, "tool").only("missing-interpreter", cause)


def test_scripts_that_name_each_other(here):
    script(here / "bin/a", f"#!{here}/bin/b\n")
    script(here / "bin/b", f"#!{here}/bin/a\n")
    done = depscan.run("--command", str(here / "bin/a"))
    assert done.returncode == 2 and "without end" in done.stderr


def test_a_version_managers_shim(here):
    script(
        here / "bin/../pyenv/shims/tool",
        f'#!/bin/sh\nexport PYENV_ROOT="{here}/pyenv"\nexec pyenv exec tool\n',
    )
    write(here / "pyenv/version", "3.9\n")
    for version in ("3.9.2", "3.9.10", "3.12.0"):
        elf.program(here / f"pyenv/versions/{version}/bin/tool")
    for variables, version in (({}, "3.9.10"), ({"PYENV_VERSION": "3.12.0"}, "3.12.0")):
        assert version in scan(here, "tool", PATH=f"{here}/pyenv/shims", **variables).targets[0]["path"]


def test_inside_a_root(here):
    elf.program(here / "root/opt/app/tool", needs=["libnowhere.so.1"])
    link(here / "root/usr/bin/tool", "/opt/app/tool")
    for name in ("tool", "/usr/bin/tool", "/opt/app"):
        report = depscan.scan("--root", here / "root", "--command", name)
        assert report.exit_code == 1 and report.targets[0]["path"].startswith(str(here / "root"))


def test_on_windows(here):
    pe.build(here / "c/Windows/System32/kernel32.dll")
    pe.build(here / "c/App/Real.exe", imports={"gone.dll": ["f"]})
    write(here / "c/App/tool.cmd", '@echo off\r\nset TOP=%~dp0\r\n"%TOP%real.exe" %*\r\n')
    options = ["--root", here / "c", "--env", r"PATH=C:\App", "--command"]
    depscan.scan(*options, "real").only("missing-library")
    depscan.scan(*options, "tool").undecided("missing-library")


def test_a_target_that_is_no_binary_suggests_a_way_in(venv, here):
    venv.module("cv2/__init__.py")
    script(here / "run.sh", "#!/bin/sh\n")
    write(here / "log.txt", "ImportError: libGL.so.1: cannot open shared object file\n")
    suggestions = {"cv2": "--import cv2", "jq": "--command jq", "run.sh": "--command ./run.sh"}
    for word, suggestion in {**suggestions, "log.txt": "--from-error log.txt", "nothing": None}.items():
        done = depscan.run(word, env={"PATH": f"{venv.folder}/bin:/usr/bin"}, cwd=here)
        assert done.returncode == 2 and (suggestion in done.stderr if suggestion else "--" not in done.stderr)


def test_each_python_of_a_script_sees_its_own_packages(here):
    venv = Venv(here / "env", "--system-site-packages")
    user = here / ".local/lib" / venv.site.parent.name / "site-packages"
    for name, version, asks in ("plain", "1", ""), ("frames", "1", "arrays<2"), ("arrays", "2", ""):
        extension = venv.extension(f"{name}/native")
        site = user if name == "arrays" else venv.site
        write(site / name / "__init__.py", "from . import native\n" + "import arrays\n" * bool(asks))
        extension.rename(site / name / extension.name)
        write(site / f"{name}-{version}.dist-info/RECORD", f"{name}/{extension.name},,\n")
        write(site / f"{name}-{version}.dist-info/METADATA", f"Requires-Dist: {asks}\n" * bool(asks))
    (venv.site / "arrays").rmdir()
    plain, frames = (write(here / f"{name}_job.py", f"import {name}\n") for name in ("plain", "frames"))
    script(here / "bin/both", f"#!/bin/sh\n{venv.python} {frames}\nHOME=/none {venv.python} {plain}\n")
    report = scan(here, "both", HOME=str(here))
    assert [(each["code"], each["name"]) for each in report.findings] == [("unmet-requirement", "arrays")]

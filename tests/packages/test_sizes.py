"""Scans that are larger than the process's limits. What they cost is for scripts/bench."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from support import crowds, elf, pe, tools
from support.depscan import PROGRAM, run, scan
from support.tools import write

pytestmark = pytest.mark.whole
MEGABYTE = 1 << 20


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


def padded(path, size):
    with path.open("r+b") as file:
        file.truncate(size)
    return path


def test_a_folder_that_is_larger_than_the_address_space(here):
    for number in range(12):
        library = elf.library(
            here / f"lib{number}.so", defines=[f"f{number}@@V_1"], strings=["libguess.so.1"]
        )
        padded(library, 50 * MEGABYTE)
    elf.program(here / "app", needs=["lib11.so"], uses=["lib11.so:f11@V_1", "absent"], runpath="$ORIGIN")
    free, tight = (
        run("--json", "--all", here, **options)
        for options in ({}, limited(resource.RLIMIT_AS, 300 * MEGABYTE))
    )
    assert tight.returncode == 1 and tight.stdout == free.stdout


def test_a_shortage_of_address_space_is_no_finding(here):
    padded(elf.library(here / "libhuge.so"), 600 * MEGABYTE)
    program = elf.program(here / "app", needs=["libhuge.so"], runpath="$ORIGIN")
    for target in [program, here]:
        report = scan(target, **limited(resource.RLIMIT_AS, 300 * MEGABYTE))
        assert (report.exit_code, report.all_findings) == (2, [])
        assert "ran out of memory" in report.document["errors"][0]["message"]


def test_one_file_that_is_too_large_leaves_the_report_on_the_others(here):
    huge = padded(elf.library(here / "libhuge.so"), 600 * MEGABYTE)
    elf.program(here / "app", needs=["libgone.so"])
    report = scan(here, **limited(resource.RLIMIT_AS, 300 * MEGABYTE))
    assert [each["path"] for each in report.document["errors"]] == [str(huge)]
    assert (report.exit_code, [each["name"] for each in report.findings]) == (2, ["libgone.so"])


def test_a_loader_of_any_name_is_read_when_mappings_are_scarce(here):
    own = Path("/lib64/ld-linux-x86-64.so.2").read_bytes().replace(b"/etc/ld.so.cache", b"/not/ld.so.cache")
    loader = write(here / "myloader", own.replace(b"/lib/x86_64-linux-gnu/", b"/lib/x86_64-other-gnu/"))
    loader.chmod(0o755)
    program = padded(elf.program(here / "app", flags=[f"-Wl,--dynamic-linker={loader}"]), 100 * MEGABYTE)
    assert subprocess.run(program, capture_output=True).returncode == 127
    assert scan(program, **limited(resource.RLIMIT_AS, 1000 * MEGABYTE)).findings[0]["name"] == "libc.so.6"


def test_a_shortage_of_descriptors_is_no_finding(here):
    elf.program(here / "app")
    report = scan(here, "--jobs", "1", **limited(resource.RLIMIT_NOFILE, 4))
    assert (report.exit_code, report.all_findings) == (2, [])
    assert "ran out of file descriptors" in report.document["errors"][0]["message"]


def test_threads_work_where_they_cannot_be_moved(here):
    for name in ("one", "two", "three"):
        elf.program(here / "bin" / name, needs=["libgone.so"])
    arguments = ["--json", "--jobs", "3", here / "bin"]
    expected = run(*arguments).stdout
    processor = min(os.sched_getaffinity(0))
    assert run(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, {processor})).stdout == expected

    forbid = here / "forbid_affinity"
    tools.run("gcc", "-o", forbid, tools.FIXTURES / "forbid_affinity.c")
    assert subprocess.run([forbid, "taskset", "-c", str(processor), "true"]).returncode == -signal.SIGSYS
    done = subprocess.run([forbid, PROGRAM, *arguments], env={}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, expected)


def test_a_long_search_path_is_searched_in_order(here):
    for number in (50, 60):
        elf.library(here / f"lib{number}/liba.so")
    for name in ("one", "two"):
        elf.program(here / "bin" / name, needs=["liba.so"])
    path = ":".join(f"{here}/lib{number}" for number in range(100))
    for need in json.loads(
        run("why", "liba.so", "--json", here / "bin", env={"LD_LIBRARY_PATH": path}).stdout
    )["needs"]:
        assert [each["place"] for each in need["tried"]] == [
            f"{here}/lib{number}/liba.so" for number in range(51)
        ]
    assert (
        scan(here / "bin", env={"LD_LIBRARY_PATH": path}).sound().files().count(f"{here}/lib50/liba.so") == 2
    )


def test_the_libraries_that_torch_loads_together_have_one_report(here):
    crowds.torch_libraries(here, 20)
    pe.build(here / "Lib/site-packages/torch/lib/last.dll", imports={"gone.dll": ["f"]})
    report = scan(here)
    assert report.only("missing-library")["name"] == "gone.dll"
    assert (report.document["summary"]["targets"], report.document["summary"]["binaries"]) == (1, 21)


def test_a_plug_in_finds_the_nearest_of_many_hosts(here):
    for number in range(40):
        elf.program(here / f"app{number:02}/bin/host", defines=["api"])
    elf.library(here / "app27/plugins/extra.so", soname="", uses=["api"])
    assert f"{here}/app27/bin/host" in scan(here).sound().assumptions

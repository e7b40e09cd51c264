"""Stubs, notes and strings, as real toolchains write them. They run in a root, away from any real CUDA."""

import pytest

from support import elf
from support.depscan import scan, verified_fix
from support.tools import link


@pytest.fixture
def in_root(here):
    elf.library(here / "lib64/ld-linux-x86-64.so.2")
    elf.library(here / "lib64/libc.so.6", defines=["open@@GLIBC_2.2.5", "__cxa_finalize@@GLIBC_2.2.5"])
    return lambda *arguments: scan("--root", here, *arguments)


def stub(path):
    return elf.from_fixture(path, "cuda_driver_stub.c", "-Wl,-soname,libcuda.so.1")


def driver(folder, version="580.65.06"):
    link(folder / "libcuda.so.1", f"libcuda.so.{version}")
    return elf.from_fixture(folder / f"libcuda.so.{version}", "cuda_driver.c", "-Wl,-soname,libcuda.so.1")


def cuda_user(here):
    elf.library(here / "app/libcudart.so.12")
    return elf.library(here / "app/libapp.so", needs=["libcudart.so.12"], runpath="$ORIGIN")


def test_a_stub_is_an_error_with_a_verified_fix(here, in_root):
    link(here / "stubs/libcuda.so.1", stub(here / "stubs/anything.bin").name)
    driver(here / "real")
    library = cuda_user(here)
    finding = in_root(library, "--env", "LD_LIBRARY_PATH=/stubs:/real").only("stub-library")
    assert "through LD_LIBRARY_PATH, a symbolic link to /stubs/anything.bin" in finding["message"]
    assert "CUDA driver is a stub library" in finding["loader_error"] and finding["evidence"][1][
        "path"
    ] == str(here / "real/libcuda.so.1")
    assert verified_fix(finding)["args"] == ["--env", "LD_LIBRARY_PATH=/real"]
    in_root(library, "--env", "LD_LIBRARY_PATH=/real:/stubs").sound()


def test_a_stub_that_says_so(here, in_root):
    elf.library(
        here / "app/libnvidia-ml.so.1",
        defines=["nvmlInit_v2"],
        strings=["libnvidia-ml.so is a stub library that is attached"],
    )
    library = elf.library(here / "app/libapp.so", needs=["libnvidia-ml.so.1"], runpath="$ORIGIN")
    assert "RUNPATH" in in_root(library).only("stub-library")["message"]
    elf.library(here / "app/libnvidia-ml.so.1", defines=["nvmlInit_v2"])
    in_root(library).sound()


def test_a_stub_is_never_offered_as_a_fix(here, in_root):
    stub(here / "app/stubs/libcuda.so.1")
    assert not in_root(cuda_user(here)).only("missing-library", "driver", "warning")["evidence"]


def test_a_static_cuda_runtime_opens_the_driver(here, in_root):
    stub(here / "usr/lib/libcuda.so.1")
    in_root(elf.library(here / "liba.so", strings=["libcuda.so.1", "cudaErrorInsufficientDriver"])).only(
        "stub-library"
    )
    in_root(elf.library(here / "liba.so", strings=["libcuda.so.1"])).only("stub-library", severity="warning")


def test_a_dlopen_note_names_alternatives(here, in_root):
    library = elf.library(
        here / "liba.so", dlopen_note='[{"soname": ["libn.so.2", "libn.so.1"], "priority": "required"}]'
    )
    in_root(library).only("missing-library", severity="warning")
    elf.library(here / "usr/lib/libn.so.1")
    in_root(library).sound()


def test_names_in_strings_are_guesses(here, in_root):
    library = elf.library(here / "liba.so", strings=["libmaybe.so.1", "cannot open libother.so"])
    report = in_root(library).sound()
    assert [finding["names"] for finding in report.all_findings] == [["libmaybe.so.1"]] and report.modules[0][
        "needs"
    ][-1]["kind"] == "guess"
    elf.library(here / "usr/lib/libmaybe.so.1", needs=["libabsent.so"])
    in_root(library).only("missing-library", severity="warning")

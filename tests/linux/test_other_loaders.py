"""Programs whose loader is not the system's glibc: gcompat's stub, and a glibc under a prefix of its own."""

import shutil

import pytest

from oracle.linux import agree, environment_after, run_for_real
from support import elf, roots
from support.depscan import advice, scan, verified_fix
from support.tools import FIXTURES, link, run, write


@pytest.fixture
def gcompat(here):
    root = roots.Root(here, "musl-1.2.3")
    run("musl-gcc", "-static", "-o", here / "lib/ld-linux-x86-64.so.2", FIXTURES / "gcompat_stub.c")
    link(here / roots.GLIBC_LOADER, "../lib/ld-linux-x86-64.so.2")
    elf.library(here / "lib/libgcompat.so.0", defines=["gnu_get_libc_version"])
    return root


def agree_under_gcompat(root, program):
    report, real = scan(*root.options, program), run_for_real(program, machine=root)
    assert (report.exit_code == 0) == (real.returncode == 0), real.stderr
    return report


def test_a_glibc_program_runs_through_gcompat(gcompat):
    library = elf.library(gcompat.top / "lib/liba.so", needs=["libc.so.6"], uses=["gnu_get_libc_version"])
    report = agree_under_gcompat(gcompat, elf.program(gcompat.top / "app", needs=["liba.so"])).sound()
    assert "through gcompat" in report.assumptions and report.targets[0]["loader"] == "musl"
    scan(*gcompat.options, library).sound()


def test_gcompat_has_only_a_part_of_glibc(gcompat):
    caller = elf.compile_c("unsigned arc4random(void); unsigned f(void) { return arc4random(); }", "gcc")
    finding = agree_under_gcompat(gcompat, elf.program(gcompat.top / "app", flags=[caller])).only(
        "missing-symbol", "wrong-libc"
    )
    assert "arc4random of glibc's, which neither musl nor gcompat has" in finding["message"]


def test_any_other_library_is_missing_as_usual_under_gcompat(gcompat):
    agree_under_gcompat(gcompat, elf.program(gcompat.top / "app", needs=["liba.so"])).only(
        "missing-library", "unknown"
    )


@pytest.mark.parametrize(
    "says, code",
    [("NixOS cannot run dynamically linked executables", "missing-interpreter"), ("hello", None)],
)
def test_another_file_at_the_loaders_path(here, says, code):
    root = roots.Root(here, "glibc-2.36")
    program = root.program("app")
    stub = write(here / "stub.c", f'int puts(const char*); int main(void) {{ return puts("{says}"); }}')
    run("musl-gcc", "-static", "-o", root.default_folder / "ld-linux-x86-64.so.2", stub)
    report = scan(*root.options, program)
    if code:
        assert "nix-ld" in advice([finding for finding in report.findings if finding["code"] == code][0])
    else:
        assert "neither glibc's loader nor musl's" in report.targets[0]["unchecked"][0]


@pytest.fixture
def store(here):
    """A root with a second glibc in /nix, whose folders and cache are its own, as if it were built so."""
    root = roots.Root(here, "glibc-2.36")
    loader = (root.default_folder / "ld-linux-x86-64.so.2").read_bytes()
    usual = b"/lib/x86_64-linux-gnu/\0/usr/lib/x86_64-linux-gnu/\0/lib/\0/usr/lib/\0"
    own = b"/nix/store/glibc1/lib/\0/nix/store/libgcc-123/lib/\0/no1/\0/nowhere/\0"
    assert usual in loader and len(own) == len(usual)
    loader = loader.replace(usual, own).replace(b"/etc/ld.so.cache\0", b"/nix/ld.so.cache\0")
    write(here / "nix/store/glibc1/lib/ld-linux-x86-64.so.2", loader).chmod(0o755)
    for name in ["libc.so.6", "libdl.so.2"]:
        write(here / "nix/store/glibc1/lib" / name, (root.default_folder / name).read_bytes())
    return root


OWN_LOADER = ["-Wl,--dynamic-linker=/nix/store/glibc1/lib/ld-linux-x86-64.so.2"]


@pytest.mark.parametrize("folder", [roots.MULTIARCH, "opt/vendor/lib"])
def test_a_loader_of_its_own_does_not_search_the_systems_folders(store, folder):
    elf.library(store.top / folder / "libz.so.1")
    store.ldconfig(store.top / "opt/vendor/lib")
    agree(store.program("bin/usual", needs=["libz.so.1"]), machine=store).sound()
    program = store.program("bin/own", needs=["libz.so.1"], flags=OWN_LOADER)
    finding = agree(program, machine=store).only("missing-library", "not-searched")
    assert "a loader of its own, /nix/store/glibc1" in finding["message"] and "ldconfig" not in str(
        finding["fixes"]
    )
    # The system's folder must stay off LD_LIBRARY_PATH, for the other C library in it.
    env = environment_after(verified_fix(finding)["command"], {})
    assert list(env) == ["LD_PRELOAD" if folder == roots.MULTIARCH else "LD_LIBRARY_PATH"]
    assert run_for_real(program, env=env, machine=store).returncode == 0


def test_a_loader_of_its_own_reads_its_own_cache(store):
    elf.library(store.top / "opt/vendor/lib/liba.so")
    store.ldconfig(store.top / "opt/vendor/lib", options=["-C", "/nix/ld.so.cache"])
    assert (
        agree(store.program("bin/own", needs=["liba.so"], flags=OWN_LOADER), machine=store)
        .sound()
        .module("liba.so")["found_by"]
        == "cache"
    )


def test_a_library_is_judged_with_the_loader_of_the_glibc_on_its_runpath(store):
    libc = store.top / "nix/store/glibc1/lib/libc.so.6"
    run("patchelf", "--set-interpreter", OWN_LOADER[0].split("=")[1], libc)
    elf.library(store.top / "nix/store/libgcc-123/lib/libgcc_s.so.1")
    library = elf.library(
        store.top / "nix/store/a/liba.so",
        needs=["libc.so.6", "libgcc_s.so.1"],
        runpath="/nix/store/glibc1/lib",
    )
    assert "/nix/" in str(scan(*store.options, library).sound().path_of("libgcc_s.so.1"))


@pytest.mark.parametrize("other", ["glibc-2.17", "glibc-2.28", "glibc-2.36", "glibc-2.41"])
def test_a_c_library_works_only_with_its_own_loader(glibc, other):
    libc = roots.LIBCS[other]
    (glibc.top / "opt").mkdir()
    shutil.copy(libc.file(f"{libc.folder}/libc.so.6"), glibc.top / "opt/libc.so.6")
    program = glibc.top / "app"
    source = write(glibc.top / "app.c", "void _exit(int); void _start(void) { _exit(0); }")
    oldest = roots.LIBCS["glibc-2.17"].file("lib64/libc.so.6")
    run("gcc", "-nostdlib", "-Wl,--allow-shlib-undefined", "-o", program, source, oldest)
    env = {"LD_LIBRARY_PATH": "/opt"}
    report = scan(*glibc.options, "--env", "LD_LIBRARY_PATH=/opt", program)
    real = glibc.run("/app", env=env)
    if other == glibc.name:
        assert real.returncode == 0
        report.sound()
        return
    (finding,) = report.findings
    assert "work only as a pair" in finding["message"]
    assert report.exit_code == 0 or real.returncode != 0
    assert "take /opt off LD_LIBRARY_PATH" in advice(finding)


def test_a_missing_link_in_a_configured_folder_needs_the_cache_rebuilt(glibc):
    glibc.ldconfig(glibc.top / "opt")
    elf.library(glibc.top / "opt/liba.so.1.2", soname="liba.so.1")
    program = glibc.program("bin/app", needs=["liba.so.1"])
    assert "rebuild the cache: ldconfig" in advice(agree(program, machine=glibc).only("missing-library"))
    glibc.ldconfig(glibc.top / "opt")
    agree(program, machine=glibc).sound()

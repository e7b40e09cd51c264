"""--on, the tags of wheels, and the packages that a distribution would install."""

import re
from pathlib import Path

import pytest

from support import depscan, elf, macho, packages, pe
from support.depscan import advice, run, scan
from support.roots import LIBCS, MULTIARCH, Root
from support.tools import run as tool
from support.tools import write

portable = pytest.mark.portable


def needing(here, version, library="libc.so.6"):
    return elf.library(here / f"lib{version}.so", needs=[library], uses=[f"{library}:f@{version}"])


def newest(library, series):
    versions = re.findall(
        rf"Name: {series}_([\d.]+)$", tool("readelf", "-V", library).split("Version needs")[0], re.M
    )
    return max([int(part) for part in version.split(".")] for version in versions)


def check_newest(here, profile, library, series):
    numbers = newest(library, series)
    for bump, passes in [(0, True), (1, False)]:
        version = f"{series}_" + ".".join(map(str, [*numbers[:-1], numbers[-1] + bump]))
        assert scan("--on", profile, needing(here, version, library.name)).exit_code == (not passes), version


@pytest.mark.loaders
@pytest.mark.parametrize(
    "profile, libc",
    [
        ("rhel-7", "glibc-2.17"),
        ("rhel-8", "glibc-2.28"),
        ("debian-12", "glibc-2.36"),
        ("debian-13", "glibc-2.41"),
    ],
)
def test_a_profile_has_the_versions_of_its_real_glibc(here, profile, libc):
    real = write(here / "real/libc.so.6", LIBCS[libc].file(f"{LIBCS[libc].folder}/libc.so.6").read_bytes())
    check_newest(here, profile, real, "GLIBC")


@pytest.mark.parametrize(
    "library, series",
    [
        ("libstdc++.so.6", "GLIBCXX"),
        ("libstdc++.so.6", "CXXABI"),
        ("libgcc_s.so.1", "GCC"),
        ("libz.so.1", "ZLIB"),
    ],
)
def test_debian_12_has_this_machines_runtimes(here, library, series):
    check_newest(here, "debian-12", Path("/", MULTIARCH, library), series)


@portable
def test_too_new_a_version_names_its_symbols(here):
    library = elf.library(here / "liba.so", needs=["libc.so.6"], uses=["libc.so.6:arc4random@GLIBC_2.36"])
    report = scan("--on", "debian-11", library)
    assert "arc4random" in report.only("missing-version", "too-old")["message"]
    assert (report.module("libc.so.6")["status"], report.module("libc.so.6")["path"]) == ("assumed", None)
    assert report.document["machine"] == {
        "system": "linux",
        "release": "Debian 11",
        "libc": "glibc 2.31",
        "variables": {},
    }


def test_a_shipped_cxx_runtime_serves(here):
    uses = ["libstdc++.so.6:f@GLIBCXX_3.4.30"]
    library = elf.library(here / "liba.so", needs=["libstdc++.so.6"], uses=uses, runpath="$ORIGIN")
    scan("--on", "rhel-8", library).only("missing-version")
    elf.library(here / "libstdc++.so.6", defines=["f@@GLIBCXX_3.4.30"])
    scan("--on", "rhel-8", library).sound()


def test_symbols_without_versions_are_looked_up_by_name(here):
    library = elf.library(here / "liba.so", needs=["libc.so.6"], uses=["printf", "reallocarray"])
    assert scan("--on", "rhel-7", library).undecided("missing-symbol")["names"] == ["reallocarray"]
    assert scan("--on", "rhel-8", library).sound().targets[0]["unchecked"] == []


@portable
def test_other_c_libraries_and_architectures(here):
    musl = elf.program(here / "musl", libc="musl")
    scan("--on", "alpine", musl).sound()
    scan("--on", "debian-12", musl).only("missing-interpreter", "wrong-libc")
    scan("--on", "alpine", elf.program(here / "glibc")).only("missing-interpreter", "wrong-libc")
    scan("--on", "rhel-8", elf.library(here / "liba.so", machine="aarch64", needs=["libc.so.6"])).sound()


def test_nothing_of_this_machine_counts(here):
    elf.library(here / "elsewhere/libown.so.1")
    library = elf.library(here / "liba.so", needs=["libown.so.1"], runpath=str(here / "elsewhere"))
    assert scan("--on", "debian-12", library, env={"LD_LIBRARY_PATH": str(here / "elsewhere")}).exit_code == 1


@pytest.mark.parametrize(
    "profile, needs, expected",
    [
        (
            "debian-12",
            ["libasound.so.2", "libX11.so.6", "libnss3.so", "libz.so.1"],
            "libasound2 libnss3 libx11-6",
        ),
        ("debian-13", ["libasound.so.2", "libQt5Core.so.5"], "libasound2t64 libqt5core5t64"),
        ("ubuntu-22.04", ["libasound.so.2", "libicuuc.so.70"], "libasound2 libicu70"),
        ("ubuntu-24.04", ["libasound.so.2", "libjpeg.so.8"], "libasound2t64 libjpeg-turbo8"),
        ("rhel-9", ["libX11.so.6"], "libX11.so.6()(64bit)"),
        ("alpine", ["libstdc++.so.6"], "so:libstdc++.so.6"),
    ],
)
def test_a_packaged_library_is_an_error_that_names_the_package(here, profile, needs, expected):
    library = elf.library(here / "liba.so", needs=needs)
    finding = scan("--on", profile, library).only("missing-library")
    assert finding["fixes"][0]["packages"] == expected.split()
    assert run("--on", profile, "--format", "packages", library).stdout.split() == expected.split()


@pytest.mark.parametrize(
    "profile, name",
    [
        ("debian-12", "libssl.so.1.1"),
        ("ubuntu-22.04", "libssl.so.1.1"),
        ("rhel-7", "libssl.so.3"),
        ("debian-12", "libengine.so"),
    ],
)
def test_a_library_that_the_release_does_not_package_is_an_error(here, profile, name):
    library = elf.library(here / "liba.so", needs=[name])
    assert scan("--on", profile, library).exit_code == 1
    done = run("--on", profile, "--format", "packages", library)
    assert done.stdout == "" and name in done.stderr


@pytest.mark.parametrize(
    "release, command",
    [
        (
            'ID=debian\nVERSION_ID="12"',
            "apt-get update && apt-get install -y --no-install-recommends libasound2 libx11-6",
        ),
        (
            'ID=linuxmint\nID_LIKE="ubuntu debian"\nVERSION_ID=22\nUBUNTU_CODENAME=noble',
            "libasound2t64 libx11-6",
        ),
        (
            'ID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID=9.3',
            "dnf install -y 'libX11.so.6()(64bit)' 'libasound.so.2()(64bit)'",
        ),
        ("ID=centos\nVERSION_ID=7", "yum install -y 'libX11.so.6()(64bit)' 'libasound.so.2()(64bit)'"),
    ],
)
def test_one_command_for_the_machines_own_manager(here, release, command):
    root = Root(here / "root", "glibc-2.36")
    write(root.top / "etc/os-release", release)
    for name in "libasound.so.2", "libX11.so.6":
        elf.library(here / f"app/uses-{name}.so", needs=[name])
    (line,) = [
        line
        for line in run(*root.options, here / "app").stdout.splitlines()
        if line.startswith("all packages:")
    ]
    assert line.endswith(command)


@portable
def test_under_a_policy_all_else_is_bundled_but_the_driver(here):
    scan(
        "--on", "manylinux_2_28", elf.library(here / "liba.so", needs=["libX11.so.6", "libcuda.so.1"])
    ).sound()
    scan("--on", "manylinux2014", elf.library(here / "libb.so", needs=["libssl.so.3"])).only(
        "missing-library", "not-bundled"
    )
    scan("--on", "debian-12", elf.library(here / "libc_.so", needs=["libcuda.so.1"])).only(
        "missing-library", "driver", "warning"
    )


def test_a_wheel_is_held_to_its_own_tag(here):
    def wheel(tag, extension, **more):
        return scan(
            packages.zip_of(here / f"a-1-cp311-cp311-{tag}_x86_64.whl", {"a/ext.so": extension, **more})
        )

    unbundled = elf.library(here / "ext.so", needs=["libssl.so.3"], runpath="$ORIGIN/..")
    (finding,) = wheel("manylinux_2_28", unbundled).findings
    assert (finding["name"], finding["cause"], finding["severity"]) == ("libssl.so.3", "not-bundled", "error")
    wheel("manylinux_2_28", unbundled, **{"libssl.so.3": elf.library(here / "libssl.so.3")}).sound()
    assert wheel("linux", unbundled).exit_code == 0
    newer = needing(here, "GLIBCXX_3.4.26", "libstdc++.so.6")
    assert "f@GLIBCXX_3.4.26" in wheel("manylinux2014", newer).findings[-1]["message"]
    assert "tag" not in str(wheel("manylinux_2_31", newer).findings)


@portable
def test_the_visual_cpp_runtime_is_for_the_packager_to_bring(here):
    program = pe.build(
        here / "app.exe", imports={"vcruntime140.dll": ["memcpy"], "api-ms-win-crt-heap-l1-1-0.dll": ["free"]}
    )
    finding = scan("--on", "windows-10", program).only("missing-library", "redistributable")
    assert "ship vcruntime140.dll" in advice(finding) and "installer" in advice(finding)
    pe.build(here / "vcruntime140.dll", exports=["memcpy"])
    scan("--on", "windows-10", program).sound()
    assert (
        "Universal C Runtime"
        in scan("--on", "windows-7", program).only("missing-library", "redistributable")["message"]
    )


@pytest.mark.parametrize(
    "dll, function, code, lacking, having",
    [
        ("kernel32.dll", "GetSystemTimePreciseAsFileTime", "missing-symbol", "windows-7", "windows-10"),
        ("bcryptprimitives.dll", "ProcessPrng", "missing-symbol", "windows-7", "windows-10"),
        ("api-ms-win-core-synch-l1-2-0.dll", "WaitOnAddress", "missing-library", "windows-7", "windows-10"),
        ("kernel32.dll", "GetMachineTypeAttributes", "missing-symbol", "windows-10", "windows-11"),
        ("mfplat.dll", "MFStartup", "missing-library", "windows-11-n", "windows-11"),
        ("avicap32.dll", "capCreateCaptureWindowA", "missing-library", "windows-server-core", "windows-7"),
    ],
)
def test_what_a_windows_lacks(here, dll, function, code, lacking, having):
    program = pe.build(here / "app.exe", imports={dll: [function]})
    assert scan("--on", lacking, program).only(code)["name"] in (dll, function)
    scan("--on", having, program).sound()
    scan("--on", lacking, pe.build(here / "later.exe", delayed={dll: [function]})).sound()


@portable
def test_several_profiles_end_in_a_line_each(here):
    pe.build(here / "dist/app.exe", imports={"kernel32.dll": ["CreateFile2"]})
    elf.library(here / "dist/liba.so")
    options = ["--on", "windows-7", "--on", "windows-10", "--on", "rhel-8", here / "dist"]
    assert run(*options).stdout.splitlines()[-3:] == [
        "windows-7: app.exe will not load: 1 error",
        "windows-10: app.exe will load",
        "rhel-8: liba.so will load",
    ]
    report = scan(*options)
    assert [(each["name"], each["ok"]) for each in report.document["profiles"]] == [
        ("windows-7", False),
        ("windows-10", True),
        ("rhel-8", True),
    ]
    assert [target["profile"] for target in report.targets] == ["windows-7", "windows-10", "rhel-8"]


def test_a_baseline_excuses_only_its_own_profile(here):
    program = pe.build(here / "app.exe", imports={"mfplat.dll": ["MFStartup"]})
    baseline = write(here / "baseline.json", run("--json", "--on", "windows-10-n", program).stdout)
    assert run("--on", "windows-10-n", "--baseline", baseline, program).returncode == 0
    assert run("--on", "windows-11-n", "--baseline", baseline, program).returncode == 1


@portable
def test_a_gate_that_checks_nothing_does_not_pass(here):
    program = pe.build(here / "dist/app.exe")
    for words, complaint in [
        (["--on", "debian-12", program], "is for Windows"),
        (["--on", "debian-12", "--on", "windows-10", program.parent], "no target is for Linux"),
        (["--on", "debian-3", program], "--on list"),
        (["--on", "windows-10", "--root", here, program], "does not go with --root"),
    ]:
        done = run(*words)
        assert done.returncode == 2 and complaint in done.stderr


@pytest.mark.whole
def test_every_listed_profile_takes_a_plain_file(here):
    files = [pe.build(here / "a.dll"), elf.library(here / "liba.so"), macho.build(here / "liba.dylib")]
    names = [line.split()[0] for line in run("--on", "list").stdout.splitlines()]
    assert len(scan(*(f"--on={name}" for name in names), *files).sound().targets) == len(names) > 30


def test_inspect_takes_its_oldest_system_from_the_tables(here):
    program = pe.build(here / "app.exe", imports={"kernel32.dll": ["GetSystemTimePreciseAsFileTime"]})
    assert depscan.inspect(program)["oldest_system"] == "Windows 8"
    profiles = depscan.inspect(needing(here, "GLIBC_2.35"))["profiles"]
    assert profiles == ["debian-12", "debian-13", "ubuntu-22.04", "ubuntu-24.04", "ubuntu-26.04", "rhel-10"]


@portable
def test_a_list_without_the_system(here):
    root = Root(here / "root", "glibc-2.36")
    elf.library(here / "libown.so")
    program = elf.program(here / "app", needs=["libown.so"], runpath="$ORIGIN")
    listed = run(*root.options, "--format", "list", "--no-system", program).stdout.splitlines()
    assert [re.split(r"[/\\]", path)[-1] for path in listed] == ["app", "libown.so"]


def test_a_library_outside_the_release_is_to_be_shipped(here):
    library = elf.library(here / "deps/libown.so.1")
    program = elf.program(here / "dist/app", needs=["libown.so.1"], runpath=str(library.parent))
    pe.build(here / "deps/own.dll", exports=["f"])
    pe.build(here / "win/app.exe", imports={"own.dll": ["f"]})
    for target, profile in (
        (program, "debian-12"),
        (program.parent, "debian-12"),
        (here / "win", "windows-10"),
    ):
        finding = scan(target, "--on", profile, "--look-in", library.parent).only("missing-library")
        assert finding["cause"] == "not-bundled" and finding["fixes"][0]["text"].startswith("ship ")
        assert finding["fixes"][-1]["command"].endswith(f"--for {profile} -o for-{profile}")
    elf.library(here / "dist/private/libown.so.1")
    assert scan(program.parent, "--on", "debian-12").only("missing-library")["cause"] == "not-searched"


def test_a_profile_that_suits_nothing_is_no_unread_path(here):
    done = run(elf.program(here / "app"), "--on", "debian-12", "--on", "windows-10")
    assert done.returncode == 2 and done.stdout.endswith("app will load\nwindows-10: nothing was judged\n")

"""Makes the tables of src/knowledge/generated from the roots that scripts/update-tables has installed."""

import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from debian_index import IN_DEFAULT_FOLDER, Index, Libraries, output_of

SUITES = {"11": "bullseye", "12": "bookworm", "13": "trixie"}
MULTIARCH = "x86_64-linux-gnu"
NOTICE = "# Made by scripts/update-tables; do not edit.\n"

NOT_FOR_RUNNING = re.compile(r".*-(dev|dbg|tests?|cross)|.*-dev-.*")
# The profiles state the versions of these themselves.
STATED_BY_PROFILES = re.compile(r"libc6|libstdc\+\+6|libgcc-s1")
# Of several packages with one library, these are the ordinary ones.
PREFERRED = {"ocl-icd-libopencl1", "libjack-jackd2-0", "libgl1", "libegl1", "libsdl1.2debian"}
# These packages only depend on the one that has the file.
ALTERNATIVES = {
    "libomp.so.5": "libomp5",
    "libblas.so.3": "libblas3",
    "liblapack.so.3": "liblapack3",
    "libopenblas.so.0": "libopenblas0",
}


def package_by_rule(soname: str) -> str:
    """Debian Policy, 8.1. src/knowledge/linux_packages.cpp has the same rule."""
    stem, _, version = soname.partition(".so")
    version = version.removeprefix(".")
    joint = "-" if version and stem[-1].isdigit() else ""
    return f"{stem}{joint}{version}".replace("_", "-").lower()


def sonames_among(package: str, files: set[str]) -> set[str]:
    """libfoo.so.1 stands for libfoo.so.1.2. A name such as libengine.so could be any application's own."""

    def shorter(name: str) -> list[str]:
        stem, _, version = name.partition(".so.")
        parts = version.split(".")
        return [f"{stem}.so.{'.'.join(parts[:count])}" for count in range(1, len(parts))]

    def is_soname(name: str) -> bool:
        stated = package.removesuffix("t64") == package_by_rule(name) or re.match(
            r"libpython.*\.so\.1\.0", name
        )
        return bool(stated) or files.isdisjoint(shorter(name))

    versioned = {name for name in files if ".so." in name and is_soname(name)}
    stems = {name.partition(".so.")[0] for name in versioned}
    plain = {name for name in files if name.endswith(".so")}
    numbered = {name for name in plain if re.search(r"\d", name) and name[:-3] not in stems}
    return versioned | numbered | {name for name in plain if package == package_by_rule(name)}


def packages_by_soname(files: Libraries) -> dict[str, str]:
    candidates: dict[str, list[str]] = defaultdict(list)
    for package, names in files.items():
        if not NOT_FOR_RUNNING.fullmatch(package):
            for soname in sonames_among(package, names):
                candidates[soname].append(package)

    def best(soname: str) -> str:
        usual = package_by_rule(soname)
        return min(
            candidates[soname],
            key=lambda name: (name not in PREFERRED, name.removesuffix("t64") != usual, len(name), name),
        )

    return {soname: best(soname) for soname in candidates} | ALTERNATIVES


def packages_table(top: Path) -> str:
    releases = []
    libraries: Libraries = {}
    for suite in SUITES.values():
        libraries = Index(top / suite).libraries(earlier=libraries)
        releases.append(packages_by_soname(libraries))
    lines = []
    for soname in sorted(set().union(*releases)):
        usual = package_by_rule(soname)
        names = [release.get(soname, "-") for release in releases]
        marks = [{usual: "=", f"{usual}t64": "t"}.get(name, name) for name in names]
        columns = [
            '"' if len(mark) > 1 and marks[:index][-1:] == [mark] else mark
            for index, mark in enumerate(marks)
        ]
        lines.append(" ".join([soname, *columns]))
    legend = (
        "# A library, and its package in Debian 11, 12 and 13, from the index of main for amd64.\n"
        '# = the name by the rule; t the same with "t64"; " as in the column before; - none.\n'
    )
    return NOTICE + legend + "\n".join(lines) + "\n"


def readelf(option: str, path: Path) -> str:
    return output_of("readelf", "-W", option, path)


def numbers_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def newest_versions(library: Path) -> list[str]:
    series: dict[str, list[str]] = defaultdict(list)
    for name in re.findall(
        r"Flags: none +Index: \d+ +Cnt: \d+ +Name: (\S+)", readelf("--version-info", library)
    ):
        if match := re.match(r"(.*?_)\d", name):
            series[match[1]].append(name)
    return [max(names, key=numbers_in) for names in series.values()]


def installed_table(top: Path) -> str:
    lines = set()
    for release, suite in SUITES.items():
        root = top / suite
        for listing in (root / "var/lib/dpkg/info").glob("*.list"):
            if STATED_BY_PROFILES.fullmatch(listing.stem.partition(":")[0]):
                continue
            for path in (line[1:] for line in listing.read_text().splitlines()):
                if IN_DEFAULT_FOLDER.fullmatch(path) and f"[{Path(path).name}]" in readelf("-d", root / path):
                    lines.add(" ".join([f"debian-{release}", Path(path).name, *newest_versions(root / path)]))
    legend = "# The libraries of `debootstrap --variant=minbase`, each with its newest symbol versions.\n"
    return NOTICE + legend + "\n".join(sorted(lines)) + "\n"


def first_versions(libraries: list[Path]) -> dict[str, str]:
    """By symbol: the first release with it, or "0" where there are no versions."""
    versions: dict[str, list[str]] = defaultdict(list)
    for library in libraries:
        for fields in (line.split() for line in readelf("--dyn-syms", library).splitlines()):
            if len(fields) == 8 and fields[0][0].isdigit() and fields[6] not in ("UND", "ABS"):
                name, _, version = fields[7].replace("@@", "@").partition("@GLIBC_")
                if version != "PRIVATE":
                    versions[name].append(version or "0")
    return {name: min(each, key=numbers_in) for name, each in versions.items()}


def symbols_table(libcs: Path) -> str:
    folder = libcs / "usr/lib" / MULTIARCH
    groups = {
        "libc.so.6": [folder / name for name in ("libc.so.6", "ld-linux-x86-64.so.2")],
        "libm.so.6": [folder / "libm.so.6"],
        "libresolv.so.2": [folder / "libresolv.so.2"],
        "musl": [libcs / "usr/lib/x86_64-linux-musl/libc.so"],
    }
    lines = []
    for group, libraries in groups.items():
        first = first_versions(libraries)
        for version in sorted(set(first.values()), key=numbers_in):
            names = " ".join(sorted(name for name in first if first[name] == version))
            start = f"{group} {'0' if version == '2.2.5' else version} "
            lines += textwrap.wrap(names, 110, initial_indent=start, subsequent_indent=start)
    legend = (
        "# A C library, a release, and the names that came with it. From Debian 13's builds for x86-64.\n"
    )
    return NOTICE + legend + "\n".join(lines) + "\n"


def main() -> None:
    top, libcs, output = map(Path, sys.argv[1:])
    (output / "debian_packages.txt").write_text(packages_table(top))
    (output / "debian_installs.txt").write_text(installed_table(top))
    (output / "c_library_symbols.txt").write_text(symbols_table(libcs))


if __name__ == "__main__":
    main()

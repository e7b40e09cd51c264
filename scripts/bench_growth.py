"""bench_growth.py FOLDER [KIND...]: what ten times the work costs. The inputs are kept in FOLDER."""

import subprocess
import sys
import time
from pathlib import Path

from timing import RELEASE, milliseconds, peak_megabytes, print_heading, print_row

MOST_GROWTH = 12
# The functions of tests/support/crowds.py, with the smaller count and what depscan is asked.
CROWDS = [
    ("programs_and_failing_plug_ins", 500, ""),
    ("failing_programs", 500, ""),
    ("failing_programs", 500, "--format html"),
    ("torch_libraries", 100, ""),
    ("tree", 1000, "--json"),
    ("chain", 1000, "--json"),
    ("libraries", 6600, "--json"),
    ("files", 100_000, ""),
    ("layers_of_a_compressed_image", 90, ""),
    ("archives_in_a_compressed_tar", 90, ""),
    ("two_releases", 500, "diff --json"),
    ("tree", 200, "bundle --for debian-12 -o {out}"),
    ("conda_packages", 300, ""),
    ("chain_of_dylibs", 500, "--json"),
    ("failing_mac_programs", 500, ""),
]


def holds(work: str, small: str, large: str, prepare: str = "") -> bool:
    memory = [peak_megabytes(command, prepare) for command in (small, large)]
    times = milliseconds(small, large, prepare=prepare)
    growth = [times[1] / times[0], memory[1] / memory[0]]
    sizes = (f"{times[index]:,.0f} ms, {memory[index]:,.0f} MB" for index in (0, 1))
    print_row(work, *sizes, *(f"{factor:.1f}" for factor in growth))
    return max(growth) <= MOST_GROWTH


def crowd(top: str, kind: str, count: int) -> str:
    return subprocess.check_output(
        [sys.executable, "tests/build_crowd.py", top, kind, str(count)], text=True
    ).strip()


def crowd_holds(top: str, kind: str, count: int, asked: str) -> bool:
    out = Path(top, "out")
    small, large = (f"{RELEASE} {asked.format(out=out)} {crowd(top, kind, n)}" for n in (count, 10 * count))
    work = f"{count:,} {kind.replace('_', ' ')} {asked.partition(' -o')[0]}"
    return holds(work.strip(), small, large, f"rm -rf {out}" if "{out}" in asked else "")


def scan_a_million_libraries(top: str) -> None:
    """Only once, and beside nothing, since they may not fit the system's cache."""
    folder = crowd(top, "libraries", 10**6)
    start = time.monotonic()
    memory = peak_megabytes(f"{RELEASE} {folder}")
    print(f"\nA million libraries: {time.monotonic() - start:.0f} s, {memory:,.0f} MB")


def search_path_holds(top: str) -> bool:
    folders = [Path(top, "empty", str(number)).absolute() for number in range(1000)]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    small, large = (
        f"{RELEASE} --env LD_LIBRARY_PATH={':'.join(map(str, folders[:count]))} /usr/bin"
        for count in (100, 1000)
    )
    return holds("`/usr/bin` with 100 folders on the search path", small, large)


def long_logs_hold(top: str) -> bool:
    """100 MB in 2 s and 100 MB, whether a log has one failure or nothing else."""
    failure = "./app: error while loading shared libraries: libgone{}.so: cannot open shared object file\n"
    print_heading("A log of 100 MB", "Time", "Peak memory")
    results = []
    for kind, line in ("a build", "[{}] g++ -O2 -c src/file.cpp -o build/file.o\n"), ("failures", failure):
        log = Path(top, "long.log")
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as file:
            while file.tell() < 10**8:
                file.write("".join(line.format(number) for number in range(10_000)))
            file.write(failure.format(0))
        command = f"{RELEASE} --cwd / --from-error {log}"
        memory, (duration,) = peak_megabytes(command), milliseconds(command)
        print_row(f"of {kind}", f"{duration:,.0f} ms", f"{memory:,.0f} MB")
        results.append(duration <= 2000 and memory <= 100)
        log.unlink()
    return all(results)


def fits_in_a_gigabyte(folder: str) -> bool:
    limits: list[list[str]] = [[], ["prlimit", f"--as={10**9}"]]
    free, limited = (
        subprocess.run([*limit, RELEASE, "--json", folder], capture_output=True) for limit in limits
    )
    same = bool(free.stdout) and (free.stdout, free.returncode) == (limited.stdout, limited.returncode)
    print(f"\n`{folder}` in 1 GB of address space: {'the same report' if same else limited.stderr.decode()}")
    return same


def main(top: str, *kinds: str) -> bool:
    if unknown := set(kinds) - {
        "search_path",
        "logs",
        "address_space",
        "million",
        *(row[0] for row in CROWDS),
    }:
        sys.exit(f"depscan: there is no growth case named {unknown.pop()}")
    print_heading("Work", "Once", "Ten times", "Growth of time", "Of memory")
    results = [crowd_holds(top, *row) for row in CROWDS if row[0] in kinds or not kinds]
    if "search_path" in kinds or not kinds:
        results.append(search_path_holds(top))
    if "logs" in kinds or not kinds:
        results.append(long_logs_hold(top))
    if "address_space" in kinds or not kinds:
        results.append(fits_in_a_gigabyte("/usr"))
    if "million" in kinds or not kinds:
        scan_a_million_libraries(top)
    return all(results)


sys.exit(0 if main(*sys.argv[1:]) else "depscan: a case grows by more than 12 times, or does not fit")

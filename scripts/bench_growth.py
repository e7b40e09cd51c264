"""bench_growth.py FOLDER [KIND...]: what ten times the work costs. The inputs are kept in FOLDER."""

import subprocess
import sys
from pathlib import Path

from timing import RELEASE, milliseconds, peak_megabytes, print_heading, print_row

MOST_GROWTH = 12
# The functions of tests/support/crowds.py, with the smaller count and the report's format.
CROWDS = [
    ("programs_and_failing_plug_ins", 500, "tree"),
    ("failing_programs", 500, "tree"),
    ("failing_programs", 500, "html"),
    ("torch_libraries", 100, "tree"),
    ("tree", 1000, "json"),
    ("chain", 1000, "json"),
    ("libraries", 6600, "json"),
    ("libraries", 100_000, "tree"),
    ("files", 100_000, "tree"),
]


def holds(work: str, small: str, large: str) -> bool:
    memory = [peak_megabytes(small), peak_megabytes(large)]
    time = milliseconds(small, large)
    growth = [time[1] / time[0], memory[1] / memory[0]]
    sizes = (f"{time[index]:,.0f} ms, {memory[index]:,.0f} MB" for index in (0, 1))
    print_row(work, *sizes, *(f"{factor:.1f}" for factor in growth))
    return max(growth) <= MOST_GROWTH


def crowd_holds(top: str, kind: str, count: int, output: str) -> bool:
    def command(size: int) -> str:
        build = [sys.executable, "tests/build_crowd.py", top, kind, str(size)]
        return f"{RELEASE} --format {output} {subprocess.check_output(build, text=True).strip()}"

    return holds(f"{count:,} {kind.replace('_', ' ')}, as {output}", command(count), command(10 * count))


def search_path_holds(top: str) -> bool:
    folders = [Path(top, "empty", str(number)).absolute() for number in range(1000)]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    small, large = (
        f"{RELEASE} --env LD_LIBRARY_PATH={':'.join(map(str, folders[:count]))} /usr/bin"
        for count in (100, 1000)
    )
    return holds("`/usr/bin` with 100 folders on the search path", small, large)


def fits_in_a_gigabyte(folder: str) -> bool:
    free, limited = (
        subprocess.run([*limit, RELEASE, "--json", folder], capture_output=True)
        for limit in ([], ["prlimit", f"--as={10**9}"])
    )
    same = bool(free.stdout) and (free.stdout, free.returncode) == (limited.stdout, limited.returncode)
    print(f"\n`{folder}` in 1 GB of address space: {'the same report' if same else limited.stderr.decode()}")
    return same


def main(top: str, *kinds: str) -> bool:
    print_heading("Work", "Once", "Ten times", "Growth of time", "Of memory")
    results = [crowd_holds(top, *crowd) for crowd in CROWDS if crowd[0] in kinds or not kinds]
    if "search_path" in kinds or not kinds:
        results.append(search_path_holds(top))
    if "address_space" in kinds or not kinds:
        results.append(fits_in_a_gigabyte("/usr"))
    return bool(results) and all(results)


sys.exit(0 if main(*sys.argv[1:]) else "depscan: a case grows by more than 12 times, or does not fit")

"""How the benchmarks measure."""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "build/release/depscan"
STATIC = "build/static/depscan"


def _times(commands: tuple[str, ...], runs: int, prepare: str) -> list[list[float]]:
    with tempfile.NamedTemporaryFile() as results:
        options = ["--shell=none", "--ignore-failure", "--style=none", f"--runs={runs}"]
        options += [f"--prepare={prepare}"] if prepare else []
        subprocess.run(
            ["hyperfine", *options, "--export-json", results.name, *commands], check=True, capture_output=True
        )
        return [result["times"] for result in json.loads(Path(results.name).read_text())["results"]]


def milliseconds(*commands: str, prepare: str = "") -> list[float]:
    """The median time of each, with warm caches. They take turns, so that a slow spell hits them all."""
    slowest = max(times[0] for times in _times(commands, 1, prepare))
    runs = max(1, min(50, int(0.5 / slowest)))
    rounds = [_times(commands, runs, prepare) for _ in range(7 if slowest < 10 else 3)]
    return [
        1000 * statistics.median(time for turn in rounds for time in turn[index])
        for index in range(len(commands))
    ]


def peak_megabytes(command: str, prepare: str = "") -> float:
    """Also makes sure that the scan which is timed is one that works."""
    if prepare:
        subprocess.run(shlex.split(prepare), check=True)
    done = subprocess.run(
        ["/usr/bin/time", "--format=%M", *shlex.split(command)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    if done.returncode not in (0, 1, 3):
        sys.exit(f"{command[:200]} failed: {done.stderr.decode()}")
    return int(done.stderr.split()[-1]) / 1024


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")

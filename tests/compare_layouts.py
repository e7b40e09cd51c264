"""Compares depscan with the real loaders on many random layouts. Run it through scripts/compare."""

import argparse
import collections
import functools
import os
import shutil
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from oracle import linux_layouts, snapshots, windows_layouts
from oracle.mix import rare_outcomes
from support import roots, wine


def attempt(check, seed):
    scratch = Path(tempfile.mkdtemp(prefix="depscan-layout-"))
    try:
        outcome = check(seed, scratch / "case/of/test")
    except AssertionError:
        print(f"seed {seed} disagrees; its files are in {scratch}\n{traceback.format_exc(-1)}", flush=True)
        return "disagrees"
    shutil.rmtree(scratch)
    return outcome


def compare(loader, check, expected, seeds):
    """Returns whether all agree, in a mix of outcomes."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda seed: attempt(check, seed), seeds))
    counts = collections.Counter(outcomes)
    wrong = counts.pop("disagrees", 0)
    print(
        f"{loader}: {len(seeds)} layouts, {wrong} disagreements: {dict(sorted(counts.items()))}",
        flush=True,
    )
    if rare := rare_outcomes(outcomes, expected):
        print(f"too few layouts have these outcomes: {', '.join(rare)}")
    return "disagrees" not in outcomes and not rare


def main():
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("system", choices=["linux", "windows"])
    parser.add_argument("count", type=int, help="for each loader")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--libc", choices=roots.LIBCS, action="append", help="only this one")
    parser.add_argument(
        "--snapshots", action="store_true", help="compares each scan with its snapshot instead"
    )
    options = parser.parse_args()
    windows = (
        (snapshots.check_windows, snapshots.OUTCOMES)
        if options.snapshots
        else (windows_layouts.check, windows_layouts.OUTCOMES)
    )
    linux, outcomes = (
        (snapshots.check_linux, snapshots.OUTCOMES)
        if options.snapshots
        else (linux_layouts.check, linux_layouts.OUTCOMES)
    )
    seeds = range(options.first_seed, options.first_seed + options.count)
    if options.system == "windows":
        with wine.server():
            return not compare("Wine", *windows, seeds)
    passed = [
        compare(libc, functools.partial(linux, libc=libc), outcomes, seeds)
        for libc in options.libc or roots.LIBCS
    ]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())

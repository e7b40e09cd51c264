"""Compares depscan with real imports, untouched and with one file gone. scripts/compare-imports runs it."""

import argparse
import collections
import contextlib
import itertools
import json
import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from corpus.installs import TOP, Conda, claim, taken_away
from corpus.runs import on_disk
from support import wine
from support.tools import BUILD

DEPSCAN = os.environ.get("DEPSCAN", BUILD / "release/depscan")


@dataclass(frozen=True)
class Environment:
    install: Conda
    modules: str
    share_of_removals: float

    @property
    def python(self):
        return self.install.folder / ("python.exe" if self.install.windows else "bin/python")

    @property
    def variables(self):
        """As `conda activate` leaves them. Packages for any system are unpacked where Linux has them."""
        top = self.install.folder
        if not self.install.windows:
            return {"PATH": f"{top}/bin:/usr/bin:/bin"}
        return {
            "PATH": f"{wine.spelt(top)};{wine.spelt(top / 'Library/bin')}",
            "PYTHONPATH": wine.spelt(top / "lib/python3.11/site-packages"),
        }

    def run(self, module, **variables):
        arguments = ["-B", "-c", f"import {module}"]
        variables = {**self.variables, **variables}
        if self.install.windows:
            variables["WINEPATH"] = variables.pop("PATH")
            # Wine's own C runtime lacks functions that NumPy calls.
            variables["WINEDLLOVERRIDES"] = "mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d"
            done = wine.run(self.python, *arguments, env=variables, cwd=TOP)
        else:
            done = subprocess.run([self.python, *arguments], env=variables, cwd=TOP, capture_output=True)
        return done.returncode == 0, done.stdout + done.stderr

    def files_of(self, module):
        if self.install.windows:
            works, log = self.run(module, WINEDEBUG="-all,+loaddll")
            spelt = re.findall(r'Loaded L"(.*)" at \w+: native', log.decode())
            paths = [wine.unspelt(path.replace("\\\\", "\\")) for path in spelt]
        else:
            works, log = self.run(module, LD_DEBUG="libs")
            paths = re.findall(r"calling init: (/.*)", log.decode())
        assert works, f"import {module} fails untouched: {log[-2000:]}"
        files = {on_disk(Path(path)) for path in paths if path.startswith(f"{self.install.folder}/")}
        return sorted(files - {self.python})

    def report(self, *options, log=None):
        root = ["--root", wine.PREFIX] if self.install.windows else []
        variables = [f"--env={name}={value}" for name, value in self.variables.items()]
        command = [DEPSCAN, "--json", "--clean-env", "--cwd", TOP, *root, *variables, *options]
        done = subprocess.run(command, input=log or b"", capture_output=True)
        return json.loads(done.stdout)


ENVIRONMENTS = {
    "linux": Environment(
        Conda(
            "imports",
            "python=3.11 numpy scipy pandas netcdf4 h5py pillow lxml pyarrow scikit-learn matplotlib-base "
            "shapely cryptography pyzmq psycopg2 opencv numba libblas=*=*openblas",
        ),
        "numpy scipy.stats pandas netCDF4 h5py PIL.Image lxml.etree pyarrow sklearn.svm matplotlib.pyplot "
        "shapely cryptography.fernet zmq psycopg2 cv2 numba",
        1,
    ),
    "windows": Environment(
        Conda("windows-imports", "python=3.11 numpy pandas pillow pyyaml psutil cffi", windows=True),
        "numpy pandas PIL.Image yaml psutil _cffi_backend ssl sqlite3",
        0.15,
    ),
}


def errors_in(report):
    return [
        each for target in report["targets"] for each in target["findings"] if each["severity"] == "error"
    ]


def is_extension(file):
    return file.name.endswith((".pyd", ".abi3.so")) or ".cpython-" in file.name


def blames(finding, file):
    return file.name.lower() in json.dumps([finding["names"], finding["message"]]).lower()


def removals(environment, count, seed):
    """The imports take turns, so that one with hundreds of libraries does not decide the figure."""
    loaded = {module: environment.files_of(module) for module in environment.modules.split()}
    for kind, share in (("libraries", 1), ("extension modules", 1 / 3)):
        lists = []
        for module, files in loaded.items():
            lists.append(
                [(kind, module, file) for file in files if is_extension(file) == (kind != "libraries")]
            )
            random.Random(f"{module} {seed}").shuffle(lists[-1])
        turns = (each for turn in itertools.zip_longest(*lists) for each in turn if each)
        yield from itertools.islice(turns, round(count * share))


class Tally:
    def __init__(self):
        self.results = collections.defaultdict(list)

    def add(self, figure, is_right, detail):
        self.results[figure].append(is_right)
        if not is_right:
            print(f"  WRONG, {figure}: {detail}", flush=True)


def measure(name, environment, options, tally):
    for module in environment.modules.split():
        errors = errors_in(environment.report("--import", module, environment.install.folder))
        tally.add(f"{name}, untouched, --import", not errors, (module, errors[:1]))
        if not environment.install.windows:
            report = environment.report(
                "--fail-on=warning", "--trace", "--", "python", "-c", f"import {module}"
            )
            is_quiet = report["ok"] and not report["trace"]["disagreements"]
            tally.add(f"{name}, untouched, --trace", is_quiet, (module, report["trace"]))
    count = options.removals * environment.share_of_removals
    for kind, module, file in removals(environment, count, options.seed):
        with taken_away(file):
            works, log = environment.run(module)
            errors = errors_in(environment.report("--import", module, environment.install.folder))
            detail = (module, file.name, works, log[-300:], [each["message"] for each in errors[:1]])
            tally.add(f"{name}, {kind}, --import", works != bool(errors), detail)
            if works:
                continue
            if environment.install.windows and not log:
                # Wine shows no dialog when Python itself cannot start.
                log = environment.run(module, WINEDEBUG="-all,err+module")[1]
            errors = errors_in(environment.report("--from-error", "-", log=log))
            is_right = bool(errors) and "explains" in errors[0] and blames(errors[0], file)
            detail = (module, file.name, log[-300:], [each["message"] for each in errors[:1]])
            tally.add(f"{name}, {kind}, --from-error", is_right, detail)


def least_share(figure):
    """Compiled code imports extension modules too, and Wine's sample is too small for a fine bar."""
    if "untouched" in figure:
        return 1
    return 0.98 if figure.startswith("linux, libraries") else 0.85


def main():
    parser = argparse.ArgumentParser(prog="scripts/compare-imports")
    parser.add_argument("--removals", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM")
    options = parser.parse_args()
    if set(options.systems) - set(ENVIRONMENTS):
        parser.error("the systems are " + " and ".join(ENVIRONMENTS))
    claim()
    tally = Tally()
    for name in options.systems or ENVIRONMENTS:
        environment = ENVIRONMENTS[name]
        environment.install.make()
        with wine.server() if environment.install.windows else contextlib.nullcontext():
            measure(name, environment, options, tally)
    for figure, results in tally.results.items():
        print(f"{figure}: {sum(results)} of {len(results)}")
    sys.exit(
        any(sum(results) < least_share(figure) * len(results) for figure, results in tally.results.items())
    )


if __name__ == "__main__":
    main()

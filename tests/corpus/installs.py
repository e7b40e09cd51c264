"""Other people's software, installed below .deps/corpus."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import tarfile
from dataclasses import dataclass

from support.tools import BUILD

TOP = BUILD.parent / ".deps/corpus"


def _quietly(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout


@dataclass(frozen=True)
class Install:
    name: str
    packages: str
    windows: bool = False
    is_root = False

    @property
    def folder(self):
        return TOP / self.name

    def make(self):
        complete = TOP / f"{self.name}.complete"
        if not complete.exists():
            print(f"installing {self.name}: {self.packages}", flush=True)
            shutil.rmtree(self.folder, ignore_errors=True)
            self.fetch()
            complete.touch()


class Conda(Install):
    def fetch(self):
        platform = ["--platform", "win-64"] if self.windows else []
        options = ["--yes", "--prefix", self.folder, "--override-channels", "--channel", "conda-forge"]
        _quietly(os.environ["CONDA_TOOL"], "create", *options, *platform, *self.packages.split())


class Npm(Install):
    """Unpacked as npm would, but for any system, and with no install script run."""

    def fetch(self):
        self.folder.mkdir()
        for package in self.packages.split():
            archive = self.folder / _quietly("npm", "pack", "--silent", package, cwd=self.folder).strip()
            with tarfile.open(archive) as tar:
                tar.extractall(self.folder)
            place = self.folder / "node_modules" / package.rpartition("@")[0]
            place.parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "package").rename(place)
            archive.unlink()


class DebianRoot(Install):
    is_root = True

    def fetch(self):
        _quietly("debootstrap", "--variant=minbase", "bookworm", self.folder)
        install = ["apt-get", "install", "-y", "--no-install-recommends", *self.packages.split()]
        _quietly("chroot", self.folder, "env", "DEBIAN_FRONTEND=noninteractive", *install)


@contextlib.contextmanager
def taken_away(file):
    """It is put back by the next run, if this one is killed."""
    keep = TOP / "taken-away"
    keep.with_suffix(".path").write_text(str(file))
    file.rename(keep)
    try:
        yield
    finally:
        _put_back()


def claim():
    """Waits until no other run takes files away, and mends what a killed one left."""
    TOP.mkdir(parents=True, exist_ok=True)
    fcntl.flock(os.open(TOP, os.O_RDONLY), fcntl.LOCK_EX)
    _put_back()


def _put_back():
    keep = TOP / "taken-away"
    if keep.is_symlink() or keep.exists():
        keep.rename(keep.with_suffix(".path").read_text())

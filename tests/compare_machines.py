"""Holds depscan to real Debian systems. Run it through scripts/compare-machines."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import depscan, elf
from support.roots import GLIBC_LOADER, MULTIARCH, run_in
from support.tools import PROJECT, run, write

SUITES = {"debian-11": "bullseye", "debian-12": "bookworm", "debian-13": "trixie"}
PATH = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}


@contextlib.contextmanager
def fresh_root(suite):
    with tempfile.TemporaryDirectory(dir=PROJECT / ".deps") as scratch:
        run("cp", "-a", PROJECT / ".deps/debian" / suite, Path(scratch, "root"))
        yield Path(scratch, "root")


def own_programs():
    for path in sorted([*Path("/usr/bin").iterdir(), *Path("/usr/sbin").iterdir()]):
        if path.is_file() and not path.is_symlink():
            with open(path, "rb") as file:
                start = file.read(4096)
            if start.startswith(b"\x7fELF") and GLIBC_LOADER.encode() in start:
                yield path


def lacking_for_real(root, program):
    env = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1"}
    done = run_in(root, "/", f"/{GLIBC_LOADER}", program, env=env)
    output = done.stdout + done.stderr
    lacking = {
        *re.findall(r"(\S+) => not found", output),
        *re.findall(r"(?<!weak )version `(\S+)' not found", output),
    }
    return lacking or {"a symbol"} if lacking or "undefined symbol" in output else set()


def lacking_by_report(target):
    at_load = [
        each
        for each in target["findings"]
        if target["modules"][each["modules"][0]]["phase"] == "load" and each["severity"] != "note"
    ]
    lacking = {name for each in at_load if each["code"] != "missing-symbol" for name in each["names"]}
    return lacking or {"a symbol"} if at_load else set()


def check_profiles():
    """The libraries and versions that each of this machine's programs lacks."""
    passed = True
    for profile, suite in SUITES.items():
        with fresh_root(suite) as root:
            copies = [
                shutil.copy(path, write(root / "opt/programs" / path.name, "")) for path in own_programs()
            ]
            targets = depscan.scan("--on", profile, *copies).targets
            real = [lacking_for_real(root, f"/opt/programs/{copy.name}") for copy in copies]
        wrong = 0
        for copy, target, truth in zip(copies, targets, real, strict=True):
            if (ours := lacking_by_report(target)) != truth:
                wrong += 1
                print(f"  {copy.name}: only depscan {ours - truth}, only the loader {truth - ours}")
        print(f"{profile}: {len(copies)} programs, of which {real.count(set())} start; {wrong} disagreements")
        passed = passed and wrong == 0
    return passed


def check_names():
    """The package of each library that something on this machine needs, beside dpkg's own record."""
    files = [*own_programs(), *Path("/usr", MULTIARCH).glob("*.so*")]
    listing = subprocess.run(["readelf", "-d", *files], capture_output=True, text=True).stdout
    owners = {}
    for record in Path("/var/lib/dpkg/info").glob("*.list"):
        for name in re.findall(rf"^(?:/usr)?/(?:{MULTIARCH}|lib)/([^/\n]+)$", record.read_text(), re.M):
            owners[name] = record.stem.partition(":")[0]
    needed = sorted({*re.findall(r"Shared library: \[(lib.+)\]", listing)} & owners.keys())
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        write(top / "root/etc/os-release", Path("/etc/os-release").read_text())
        write(top / "root" / GLIBC_LOADER, Path("/", GLIBC_LOADER).read_bytes())
        users = [elf.library(top / f"users/{index}.so", needs=[name]) for index, name in enumerate(needed)]
        targets = depscan.scan("--root", top / "root", *users).targets
    named = [
        [package for each in target["findings"] for fix in each["fixes"] for package in fix["packages"]]
        for target in targets
    ]
    wrong = {name: ours for name, ours in zip(needed, named, strict=True) if ours != [owners[name]]}
    print(f"names: {len(needed) - len(wrong)} of {len(needed)} are dpkg's; the others: {wrong}")
    return len(wrong) <= len(needed) // 20


def apt_in(root, command):
    done = run_in(root, "/tmp", "/bin/sh", "-ec", command, env=PATH | {"DEBIAN_FRONTEND": "noninteractive"})
    assert done.returncode == 0, done.stdout + done.stderr


@contextlib.contextmanager
def display():
    server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-ac"], stdout=subprocess.PIPE, text=True)
    try:
        yield ":" + server.stdout.readline().strip()
    finally:
        server.terminate()


def starts_qt(root):
    with display() as number:
        return (
            run_in(
                root, "/", "/usr/bin/timeout", "5", "/usr/bin/featherpad", env={"DISPLAY": number}
            ).returncode
            == 124
        )


def starts_chromium(root):
    options = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --user-data-dir=/tmp/user"
    options += " --disable-background-networking --dump-dom data:text/html,started"
    # It cannot do without /proc.
    script = f"mount -t proc proc {root}/proc && chroot {root} /usr/lib/chromium/chromium {options}"
    done = subprocess.run(
        ["unshare", "--mount", "--net", "sh", "-c", script], capture_output=True, text=True, timeout=120
    )
    return "<body>started" in done.stdout


def check_packages():
    """Programs are unpacked into a bare root, without what they depend on."""
    passed = True
    for packages, program, starts in [
        ("featherpad", "usr/bin/featherpad", starts_qt),
        ("chromium chromium-common", "usr/lib/chromium/chromium", starts_chromium),
    ]:
        with fresh_root("bookworm") as root:
            for name in "hosts", "resolv.conf":
                shutil.copy(Path("/etc", name), root / "etc")
            run("apt-get", "download", *packages.split(), cwd=root.parent)
            for deb in root.parent.glob("*.deb"):
                run("dpkg-deb", "--extract", deb, root)
            before = starts(root)
            names = depscan.run("--root", root, "--format", "packages", root / program).stdout.split()
            apt_in(root, "apt-get update && apt-get install -y --no-install-recommends " + " ".join(names))
            after, verdict = starts(root), depscan.run("--root", root, root / program).returncode
        print(
            f"{program}: starts before: {before}; after {len(names)} packages: {after}; exit code {verdict}"
        )
        passed = passed and (before, after, verdict) == (False, True, 0)
    return passed


def check_image():
    """A whole Debian 12 as an image, with each of apt's libraries whited out in turn."""
    with fresh_root("bookworm") as root:
        here = root.parent
        run("umoci", "init", "--layout", here / "layout")
        run("umoci", "new", "--image", f"{here}/layout:base")
        run("umoci", "insert", "--image", f"{here}/layout:base", root, "/")
        run(
            "umoci",
            "config",
            "--image",
            f"{here}/layout:base",
            "--config.entrypoint=apt",
            "--config.env=PATH=/usr/bin",
        )
        files = [
            path for path in depscan.scan("--root", root, root / "usr/bin/apt").files() if "/ld-" not in path
        ][1:]
        victims = [None, *(Path(os.path.realpath(path)).relative_to(root) for path in files), "usr/bin/perl"]
        wrong = 0
        for victim in victims:
            image = ["--image", f"{here}/layout:base", "--tag", "case"]
            run("umoci", "insert", *image, "--whiteout", f"/{victim or 'nothing'}")
            run("umoci", "unpack", "--image", f"{here}/layout:case", here / "bundle")
            run(
                "skopeo",
                "--insecure-policy",
                "copy",
                "-q",
                f"oci:{here}/layout:case",
                f"docker-archive:{here}/case.tar",
            )
            top = here / "bundle/rootfs"
            works = run_in(top, "/", "/usr/bin/apt", "--version").returncode == 0
            reports = [
                depscan.scan(*words)
                for words in (
                    ["--root", top, "--command", "apt"],
                    [f"{here}/layout:case"],
                    [here / "case.tar"],
                )
            ]
            messages = {tuple(finding["message"] for finding in report.findings) for report in reports}
            wrong += len(messages) > 1 or any((report.exit_code == 0) != works for report in reports)
            shutil.rmtree(here / "bundle")
            (here / "case.tar").unlink()
    print(f"images: {len(victims)} of a whole Debian 12, each as OCI and as Docker's; {wrong} disagreements")
    return wrong == 0


def check_snapshot():
    """One of this machine, and this machine's programs judged against it."""
    with tempfile.TemporaryDirectory() as scratch:
        snapshot = Path(scratch, "snapshot.zip")
        start = time.monotonic()
        depscan.run("--snapshot", snapshot, "/usr/bin/ls")
        seconds, size = time.monotonic() - start, snapshot.stat().st_size
        binaries = sum(file["is"] == "its facts" for file in depscan.inspect(snapshot)["files"])
        programs = list(own_programs())
        live, stored = (depscan.scan(*options, *programs).targets for options in ([], ["--root", snapshot]))
    wrong = [one["path"] for one, other in zip(live, stored, strict=True) if one["ok"] != other["ok"]]
    print(
        f"snapshot: {binaries} binaries, {seconds:.1f} s, {size / 1e6:.1f} MB",
        f"\n  of {len(programs)} programs, another verdict for {wrong}",
    )
    return not wrong


if __name__ == "__main__":
    checks = sys.argv[1:] or ["profiles", "names", "packages", "image", "snapshot"]
    outcomes = [globals()[f"check_{name}"]() for name in checks]
    sys.exit(not all(outcomes))

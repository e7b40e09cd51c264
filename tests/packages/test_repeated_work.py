"""What a scan shares between threads and machines changes no answer, and what it needs once is read once."""

import ctypes
import json
import os
import struct

import pytest

from support import archives, elf, graphs, packages
from support.depscan import run, scan
from support.pythons import Venv
from support.tools import write


def openings_of(path, action):
    """inotify merges equal events that follow each other, so the closings are watched too."""
    in_open, in_close = 0x20, 0x18
    libc = ctypes.CDLL(None)
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(path), in_open | in_close) > 0
        action()
        return sum(mask == in_open for _, mask, _, _ in struct.iter_unpack("iIII", events.read(1 << 16)))


@pytest.mark.parametrize("command", ["/app", "/start.sh"])
def test_a_layer_is_read_once(here, command):
    files = {
        "app": elf.program(here / "app", flags=["-static"]),
        "bin/sh": here / "app",
        "start.sh": write(here / "start.sh", "#!/bin/sh\n. /etc/default/app\nexec /app\n"),
        "etc/default/app": "# " + "long " * 100,
        "etc/passwd": "".join(f"user{n}:x:{n}:{n}::/:/bin/sh\n" for n in range(50)),
    }
    files["start.sh"].chmod(0o755)
    layout = archives.OciLayout()
    manifest = layout.image([files], Cmd=[command], User="user49")
    for name, content in (layout.files | {"index.json": json.dumps({"manifests": [manifest]})}).items():
        write(here / "image" / name, content)
    layer = max((here / "image/blobs/sha256").iterdir(), key=lambda blob: blob.stat().st_size)
    reports = []
    assert openings_of(layer, lambda: reports.append(scan(here / "image"))) == 1
    assert reports[0].exit_code == 0


def test_each_profile_judges_an_archive_as_it_would_alone(here):
    files = {
        "bin/app": elf.program(here / "app", needs=["libown.so", "libasound.so.2"], runpath="$ORIGIN/../lib"),
        "lib/libown.so": elf.library(here / "libown.so", uses=["absent"]),
    }
    archives.tar_of(here / "dist/app.tar.gz", files)
    packages.zip_of(here / "dist/app.zip", files)
    packages.zip_of(here / "dist/app-1-py3-none-linux_x86_64.whl", files)
    damaged = packages.zip_of(here / "dist/damaged.zip", files | {"notes": "words"}, compression=0)
    damaged.write_bytes(damaged.read_bytes().replace(b"words", b"wards"))
    profiles = ["debian-11", "debian-13", "alpine"]

    def essence(report):
        return [
            (target["profile"], target["path"], [each["message"] for each in target["findings"]])
            for target in report.document["targets"]
        ]

    together = scan(here / "dist", *(word for name in profiles for word in ("--on", name)))
    alone = [scan(here / "dist", "--on", name) for name in profiles]
    assert essence(together) == [row for report in alone for row in essence(report)]
    assert len(essence(together)) >= 9
    assert [each["path"] for each in together.document["errors"]] == [str(damaged)]


def test_threads_change_no_report_of_one_process(here):
    venv = Venv(here / "env")
    graphs.build(venv.site / "top/libs", graphs.tree(40))
    (venv.site / "top/libs" / graphs.name(39)).unlink()
    venv.extension("top/native", needs=[graphs.name(0)], runpath="$ORIGIN/libs")
    venv.module("top/__init__.py", "from . import part0\ntry:\n    import json, nowhere\nexcept: pass\n")
    for number in range(30):
        venv.module(f"top/part{number}.py", f"import top.part{number + 1}\n")
    venv.module("top/part30.py", "from . import native\n")
    one, many = (run("--json", "--all", "--jobs", jobs, "--import", "top", venv.folder) for jobs in "14")
    assert one.returncode == 1 and graphs.name(39) in one.stdout and many.stdout == one.stdout

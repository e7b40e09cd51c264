"""Wine as a headless Windows, in a prefix of the project's own."""

import contextlib
import fcntl
import os
import subprocess

from support.tools import BUILD

PREFIX = BUILD / "wine-prefix"
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "HOME": str(BUILD),
    "LANG": "C.UTF-8",
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d",
}


def _control(*command):
    # With its output inherited, the server would hold every later pipe open.
    subprocess.run(
        command,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=False,
    )


@contextlib.contextmanager
def server():
    """Test processes share one server. They come and go one at a time, and the last to leave stops it."""
    PREFIX.mkdir(parents=True, exist_ok=True)
    with open(PREFIX / "users.lock", "w") as users:
        with _turn():
            fcntl.flock(users, fcntl.LOCK_SH)
            _control("wineserver", "-p")
            _control("wineboot", "-i")
        try:
            assert (PREFIX / "drive_c/windows/system32/kernel32.dll").exists(), (
                "Wine could not make its prefix"
            )
            yield PREFIX
        finally:
            with _turn(), contextlib.suppress(BlockingIOError):
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _control("wineserver", "-k")
                _control("wineserver", "-w")


@contextlib.contextmanager
def _turn():
    with open(PREFIX / "turn.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def spelt(path):
    return "Z:" + str(path).replace("/", "\\")


def unspelt(path):
    if path.startswith("C:\\"):
        return str(PREFIX / "drive_c") + path[2:].replace("\\", "/")
    return path[2:].replace("\\", "/") if path.startswith("Z:\\") else path


def run(program, *arguments, env=None, cwd=None):
    # About one start in a thousand finds its fixed addresses taken, before any of the program is read.
    for _ in range(3):
        done = subprocess.run(
            ["wine", program, *arguments],
            env={**ENVIRONMENT, **(env or {})},
            cwd=cwd,
            capture_output=True,
            timeout=120,
        )
        in_silence = (done.returncode, done.stdout, done.stderr) == (1, b"", b"")  # under WINEDEBUG=-all
        if b"failed to map the shared user data" not in done.stderr and not in_silence:
            break
    return done

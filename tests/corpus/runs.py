"""The real thing: runs an application, or has its loader load one file."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from support import wine

SECONDS_TO_STAY_UP = 4


@contextlib.contextmanager
def display():
    """An X server, whose abstract socket is reached from within a chroot too."""
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    try:
        os.environ["DISPLAY"] = ":" + server.stdout.readline().strip()
        yield
    finally:
        server.terminate()
        server.wait()


def there(install, path):
    """As the application spells it."""
    if install.windows:
        return wine.spelt(path)
    return "/" + str(Path(path).relative_to(install.folder)) if install.is_root else str(path)


def _filled(install, word):
    return there(install, word.replace("{}", str(install.folder))) if word.startswith("{}") else word


def variables_of(application):
    install = application.install
    return {name: _filled(install, value) for name, value in application.environment.items()}


def _execute(install, command, variables, seconds=120):
    """Gives the exit status, or None if it is still running, and both outputs."""
    if install.windows:
        variables = {"WINEPATH" if name == "PATH" else name: value for name, value in variables.items()}
        # With mscoree turned off, Wine refuses .NET's assemblies.
        environment = {**wine.ENVIRONMENT, "WINEDLLOVERRIDES": "winedbg.exe=d", **variables}
        command = ["wine", *command]
    else:
        environment = {
            "PATH": "/usr/sbin:/usr/bin:/bin",
            "HOME": "/tmp",
            "DISPLAY": os.environ["DISPLAY"],
            **variables,
        }
    enter = (lambda: (os.chroot(install.folder), os.chdir("/"))) if install.is_root else None
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen(
        command, env=environment, preexec_fn=enter, start_new_session=True, errors="replace", **pipes
    )
    try:
        output, errors = process.communicate(timeout=seconds)
        return process.returncode, output, errors
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return None, *process.communicate()


def run(application, variables=None):
    """Whether it does its work, and its error output."""
    install = application.install
    arguments = [_filled(install, each) for each in application.arguments]
    command = [there(install, install.folder / application.program), *arguments]
    variables = {**variables_of(application), **(variables or {})}
    if application.prints is None:
        status, _, errors = _execute(install, command, variables, SECONDS_TO_STAY_UP)
        return status is None, errors
    status, output, errors = _execute(install, command, variables)
    return status == 0 and application.prints in output, errors


def loaded_files(application):
    """The install's own files that the loader loads in a run that works."""
    install = application.install
    works, log = run(application, {"WINEDEBUG": "-all,+loaddll"} if install.windows else {"LD_DEBUG": "libs"})
    assert works, f"{application.name} does not work untouched: {log[-2000:]}"
    if install.windows:
        paths = [
            wine.unspelt(path.replace("\\\\", "\\"))
            for path in re.findall(r'Loaded L"(.*)" at \w+: native', log)
        ]
    else:
        top = str(install.folder) if install.is_root else ""
        paths = [top + path for path in re.findall(r"calling init: (/.*)", log) if "ld-linux" not in path]
    files = {on_disk(Path(path)) for path in paths if path.startswith(f"{install.folder}/")}
    return sorted(files - {install.folder / application.program})


def on_disk(path):
    """Windows may have asked in another letter case. A link to the file counts as the file."""
    if path.parent != path and not os.path.lexists(path):
        folder = on_disk(path.parent)
        return next(each for each in folder.resolve().iterdir() if each.name.lower() == path.name.lower())
    return path.parent.resolve() / path.name


def complaints_of_loader(install, target):
    """What the real loader says of one target of a report, in the host that the report gives it."""
    path = there(install, target["path"])
    host = next(
        (
            there(install, each["path"])
            for each in target["modules"]
            if each.get("found_by") == "host" and each["path"]
        ),
        None,
    )
    if any(".NET application" in sentence for sentence in target["assumptions"]):
        return _execute(install, [host, path], {})[2]
    if install.windows:
        folder = {"PATH": host.rpartition("\\")[0]} if host else {}
        return _execute(
            install, ["rundll32", f"{path},none"], {**folder, "WINEDEBUG": "-all,err+module,warn+module"}, 15
        )[2]
    tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1", "LD_PRELOAD": path}
    _, output, errors = _execute(install, [host or "/bin/true"], tracing)
    return "\n".join(
        line for line in (output + errors).splitlines() if "not found" in line or "undefined symbol" in line
    )

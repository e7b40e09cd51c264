"""under_wine.py PYTHON FOLDER: runs those of on_windows.py's tests that Wine can."""

import os
import subprocess
import sys
from pathlib import Path

from support import wine

python, folder = (Path(word).absolute() for word in sys.argv[1:])
with wine.server():
    tests = ["Loader", "Cmd", "Explorer", "Wheel"]
    command = ["xvfb-run", "--auto-servernum", "wine", python, wine.spelt(folder / "on_windows.py"), *tests]
    environment = {**wine.ENVIRONMENT, "WINEPATH": wine.spelt(python.parent / "Library/bin")}
    done = subprocess.run(command, env=environment, input=b"", capture_output=True, timeout=900)
os.write(sys.stderr.fileno(), done.stdout + done.stderr)
sys.exit(done.returncode)

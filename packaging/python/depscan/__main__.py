import os
import signal
import subprocess
import sys

from depscan import program_path

try:
    command = [str(program_path()), *sys.argv[1:]]
except FileNotFoundError as error:
    print(f"depscan: {error}", file=sys.stderr)
    sys.exit(2)

if sys.platform == "win32":
    # Windows cannot replace a process. Ctrl-C reaches both, and the program decides what it means.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(command))
else:
    os.execv(command[0], command)

"""depscan tells you why a native library will not load. This package only holds the program."""

import sys
from importlib import metadata
from pathlib import Path


def program_path() -> Path:
    """Where the installer has put the program."""
    name = "depscan.exe" if sys.platform == "win32" else "depscan"
    recorded = [Path(str(file.locate())) for file in metadata.files("depscan") or [] if file.name == name]
    # pip install --target moves the program after it has written the record.
    for path in [Path(__file__).parents[1] / "bin" / name, *recorded]:
        if path.is_file():
            return path.resolve()
    raise FileNotFoundError(f"{name} is gone from where it was installed; install depscan again")

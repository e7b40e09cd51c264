"""build_crowd.py TOP KIND COUNT: writes one of the benchmark's large inputs once, and prints what to scan."""

import sys
from pathlib import Path

from support import crowds

top, kind, count = sys.argv[1:]
folder = Path(top, f"{kind}-{count}")
record = folder.with_suffix(".target")
if not record.exists():
    record.write_text(str(getattr(crowds, kind)(folder, int(count))))
print(record.read_text())

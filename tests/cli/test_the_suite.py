"""The suite's own guard."""

import os
import shutil
import subprocess
import sys

import pytest

from support.tools import PROJECT, write

pytestmark = pytest.mark.whole


@pytest.mark.parametrize(
    "source, passes",
    [
        ("def test_a(): pass", True),
        ("def test_a(): pytest.skip()", False),
        ("@pytest.mark.skipif(True, reason='')\ndef test_a(): pass", False),
        ("@pytest.mark.xfail\ndef test_a(): assert False", False),
        ("pytest.importorskip('no_such_module')", False),
    ],
)
def test_a_skipped_test_fails(here, source, passes):
    shutil.copy(PROJECT / "tests/conftest.py", here)
    write(here / "test_a.py", f"import pytest\n{source}\n")
    write(here / "test_b.py", "def test_b(): pass\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest"],
        cwd=here,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": PROJECT / "tests"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode == 0, "counts as a failure" not in done.stdout) == (passes, passes), done.stdout

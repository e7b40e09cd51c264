"""Runs the manual's commands as they are written."""

import json
import os
import re
import subprocess

import pytest

from support import depscan, pe
from support.tools import PROJECT, write

pytestmark = pytest.mark.whole


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(), re.M | re.S)


def recipe(words, cwd):
    (script,) = [block for block in blocks("docs/ci.md", "sh") if words in block]
    environment = {"PATH": f"{depscan.PROGRAM.parent}{os.pathsep}/usr/bin"}
    return subprocess.run(["bash", "-ec", script], cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.fixture
def demo(here):
    subprocess.run([PROJECT / "scripts/demo", here / "dist"], check=True)
    return here / "dist"


def test_the_readmes_demo_is_true(demo):
    assert subprocess.run([demo / "app"], capture_output=True).returncode == 127
    assert depscan.run(demo / "app").stdout.replace(str(demo), "/tmp/demo") == blocks("README.md", "text")[0]


def test_the_ci_step(demo, here):
    done = recipe("--format github", here)
    assert done.returncode == 1 and done.stdout.startswith("::error file=dist/app")


def test_the_baseline(demo, here):
    assert recipe("--baseline", here).returncode == 0
    assert json.loads((here / "baseline.json").read_text())["targets"][0]["findings"]


def test_the_jq_lines(demo, here):
    assert recipe("unique[]", here).stdout == "libcodec.so\n"
    assert recipe(".chain", here).stdout.startswith("app > librender.so > libcodec.so\n")
    assert recipe(".verified", here).stdout.startswith(f"export LD_LIBRARY_PATH={demo}/lib")


def test_the_step_that_allows_no_gap(here):
    pe.build(here / "dist/app.exe")
    assert recipe(".skipped", here).returncode == 0
    write(here / "dist/more.tar", "")
    assert recipe(".skipped", here).returncode == 1


def test_the_scratch_image(here):
    done = recipe("mkdir image", here)
    assert done.returncode == 0 and "jq will load" in done.stdout and (here / "image/usr/bin/jq").exists()

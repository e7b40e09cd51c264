"""Environments of Debian's own Python, with extension modules that it really imports."""

import subprocess
from pathlib import Path

from support import elf
from support.tools import run, write

PYTHON = Path("/usr/bin/python3")

# A PyModuleDef for multi-phase initialisation, as the stable ABI lays it out.
EXTENSION = """
void* PyModuleDef_Init(void*);
void* PyImport_ImportModule(const char*);
static struct {{ long references; void* head[4]; const char* name; void* rest[7]; }}
  module = {{1, {{0}}, "{name}"}};
void* PyInit_{name}(void) {{ {first} return PyModuleDef_Init(&module); }}
"""


class Venv:
    def __init__(self, folder, *options):
        run(PYTHON, "-m", "venv", "--without-pip", *options, folder)
        self.folder, self.python = folder, folder / "bin/python"
        (self.site,) = folder.glob("lib/python3*/site-packages")

    def module(self, path, source=""):
        return write(self.site / path, source)

    def extension(self, path, ending=".abi3.so", imports=None, **options):
        first = f'if (!PyImport_ImportModule("{imports}")) return 0;' if imports else ""
        source = EXTENSION.format(name=Path(path).name, first=first)
        return elf.library(self.site / (path + ending), source=source, soname="", **options)

    def run(self, *arguments, env=None):
        command = [self.python, "-B", *arguments]
        return subprocess.run(command, env=env or {}, cwd=self.folder, capture_output=True, text=True)

    def imports(self, *modules, env=None):
        return self.run("-c", "import " + ", ".join(modules), env=env)

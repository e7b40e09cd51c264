"""Random layouts of DLLs, each checked against Wine."""

import random

from oracle.windows import MODE_VARIABLES, agree
from support import pe, wine
from support.tools import write

OUTCOMES = ["loads", "lacks a DLL", "lacks a symbol", "lacks an assembly", "fails later"]
ERRORS = {"missing-symbol": "lacks a symbol", "missing-assembly": "lacks an assembly"}
# Wine ignores DependentLoadFlags, so the layouts have only those that spell out the call's own order.
SAME_AS_DEFAULT_DIRS = [0x1100, 0xF00]
FOLDERS = ["app", "plug", "work", "path1", "path2", "add1", "add2"]
LIBRARIES = 4


class Layout:
    def __init__(self, seed, top):
        self.random = random.Random(seed)
        self.top = top
        self.flawed = self.random.choice([0, 0.05, 0.2])  # the chance of each flaw

    def flaw(self):
        return self.random.random() < self.flawed

    def name(self, index):
        return self.random.choice([f"dep{index}.dll", f"dep{index}.dll", f"Dep{index}.DLL"])

    def imports(self, own=None, least=0):
        needed = self.random.sample(
            [index for index in range(LIBRARIES) if index != own], self.random.randint(least, 2)
        )
        imports = {
            self.name(index): [self.random.choice([f"named{index}", "#5", f"moved{index}", f"nap{index}"])]
            for index in sorted(needed)
        }
        if self.random.random() < 0.3:
            imports[f"{self.api_set()}.dll"] = ["Sleep"]
        return imports

    def api_set(self):
        """A real set, whatever its last number, or one that only a file can answer for."""
        return (
            "api-ms-win-core-synch-l1-9-0"
            if self.flaw()
            else f"api-ms-win-core-synch-l1-2-{self.random.choice([0, 1, 7])}"
        )

    def extras(self, folder, imports):
        """A private assembly or delay-loads. Whether a manifest counts for the latter is undocumented."""
        if self.random.random() < 0.35:
            home = folder / self.random.choice(["Parts", "."])
            files = self.random.sample(range(LIBRARIES), 2)
            for index in files:
                if not any(path.name.lower() == f"dep{index}.dll" for path in home.glob("*")):
                    self.place_library(home / f"dep{index}.dll", index)
            version = "1.0.0.1" if self.random.random() < 0.15 else "1.0.0.0"
            if self.random.random() < 0.9:
                names = [f"dep{index}.dll" for index in files]
                write(home / "Parts.manifest", pe.manifest(name="Parts", version=version, files=names))
            return {"assemblies": ["Parts"]}
        taken = {name.lower() for name in imports}
        free = [index for index in range(LIBRARIES) if f"dep{index}.dll" not in taken]
        chosen = self.random.sample(free, min(len(free), self.random.choice([0, 1, 2])))
        return {
            "delayed": {
                self.name(index): [self.random.choice([f"named{index}", f"moved{index}"])] for index in chosen
            }
        }

    def place_library(self, path, index):
        other = (index + 1) % LIBRARIES
        exports = [
            f"named{index}",
            "#5",
            f"moved{index}=dep{other}.{self.random.choice([f'named{other}', '#5'])}",
            f"nap{index}=api-ms-win-core-synch-l1-2-0.Sleep",
        ]
        if self.flaw():
            exports.remove(self.random.choice([exports[0], exports[2]]))
        elif self.flaw():
            exports[1] = "#20"
        pe.build(path, exports=exports, imports=self.imports(index))

    def build(self):
        for folder in FOLDERS:
            (self.top / folder).mkdir(parents=True)
        for name in ["api-ms-win-core-synch-l1-9-0.dll", "api-ms-win-core-synch-l1-2-0.dll"]:
            pe.build(self.top / self.random.choice(FOLDERS) / name, exports=["Sleep"])
        for index in range(LIBRARIES):
            copies = self.random.randint(2, 4)
            for position, folder in enumerate(self.random.sample(FOLDERS, len(FOLDERS))):
                path = self.top / folder / self.name(index)
                if position < copies:
                    self.place_library(path, index)
                elif self.flaw():
                    pe.build(path, machine="x86") if self.random.random() < 0.7 else write(
                        path, "not a library\n" * 10
                    )


def build_case(seed, top):
    """The program and perhaps its plug-in, and how they are run."""
    layout = Layout(seed, top)
    layout.build()
    mode = layout.random.choice([*MODE_VARIABLES, None])
    imports = layout.imports(least=1)
    extras = layout.extras(top / ("plug" if mode else "app"), imports)
    if mode:
        # For a forwarder, Wine prefers a loaded DLL to the manifest's, against the documented order.
        loads_some = layout.random.random() < 0.4 and "assemblies" not in extras
        program = pe.build(top / "app/app.exe", probe=True, imports=layout.imports() if loads_some else {})
    target = pe.build(
        top / ("plug/plugin.dll" if mode else "app/app.exe"),
        probe=not mode,
        imports=imports,
        load_flags=layout.random.choice([0, *SAME_AS_DEFAULT_DIRS]) if mode == "default-dirs" else 0,
        **extras,
    )
    quoted = f'"{wine.spelt(top / "path1")}"' if layout.flaw() else top / "path1"
    settings = {
        "mode": mode or "standard",
        "path": [quoted, top / "path2"],
        "added": [top / "add1", top / "add2"],
        "cwd": top / "work",
    }
    return [program, target] if mode else [target], settings


def check(seed, top):
    """Returns one of OUTCOMES."""
    files, settings = build_case(seed, top)
    report = agree(top, *files, **settings)
    if report.exit_code == 0:
        return "fails later" if report.findings else "loads"
    codes = [finding["code"] for finding in report.findings if finding["severity"] == "error"]
    return next((outcome for code, outcome in ERRORS.items() if code in codes), "lacks a DLL")

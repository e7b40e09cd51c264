"""Which files named like libraries each package of a Debian release holds. apt checks all that is fetched."""

import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

IN_DEFAULT_FOLDER = re.compile(r"(?:usr/)?lib/(?:x86_64-linux-gnu/)?(lib[^/ ]*\.so(?:\.[0-9][\w.]*)?)")
CONTENTS_OPTIONS = [
    "-oAcquire::IndexTargets::deb::Contents::MetaKey=$(COMPONENT)/Contents-$(ARCHITECTURE)",
    "-oAcquire::IndexTargets::deb::Contents::ShortDescription=Contents",
    "-oAcquire::IndexTargets::deb::Contents::Description=Contents",
]

Libraries = dict[str, set[str]]  # by package


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


class Index:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lists = root.with_name(f"{root.name}-index")
        (self.lists / "partial").mkdir(parents=True, exist_ok=True)

    def apt(self, *words: str, cwd: Path | None = None) -> bool:
        options = [f"-oDir={self.root}", f"-oDir::State::Lists={self.lists}", "-oAcquire::Languages=none"]
        return (
            subprocess.run(["apt-get", "-qq", *options, *words], cwd=cwd, capture_output=True).returncode == 0
        )

    def text_of(self, name: str) -> str:
        (path,) = self.lists.glob(f"*_{name}*")
        return output_of("/usr/lib/apt/apt-helper", "cat-file", path)

    def libraries(self, earlier: Libraries) -> Libraries:
        if self.apt(*CONTENTS_OPTIONS, "update"):
            return self.from_contents()
        print(
            f"apt cannot fetch {self.root.name}'s Contents; reading its new packages instead", file=sys.stderr
        )
        if not earlier or not self.apt("update"):
            sys.exit(f"apt cannot fetch the index of {self.root.name}")
        return self.from_packages(earlier)

    def from_contents(self) -> Libraries:
        found: Libraries = defaultdict(set)
        for line in self.text_of("Contents-amd64").splitlines():
            path, _, owners = line.rpartition(" ")
            if match := IN_DEFAULT_FOLDER.fullmatch(path.strip()):
                for owner in owners.split(","):
                    found[owner.rpartition("/")[2]].add(match[1])
        return found

    def from_packages(self, earlier: Libraries) -> Libraries:
        """By Debian's policy, a library package keeps its name only while it keeps its SONAMEs."""
        found: Libraries = {}
        new = []
        for stanza in self.text_of("binary-amd64_Packages").strip().split("\n\n"):
            fields = dict(re.findall(r"^([\w-]+): (.*)", stanza, re.MULTILINE))
            name = fields["Package"]
            provided = [each.split()[0] for each in fields.get("Provides", "").split(", ") if each]
            former = [each for each in [name, *(provided if "t64" in name else [])] if each in earlier]
            if former and name.startswith("lib"):
                found[name] = earlier[former[0]]
            elif fields["Section"] in ("libs", "oldlibs") and fields["Architecture"] != "all":
                new.append(name)
        with ThreadPoolExecutor(4) as pool:
            read = dict(zip(new, pool.map(self.files_of, new), strict=True))
        lacking = sum(files is None for files in read.values())
        print(f"{lacking} of {len(new)} new packages could not be fetched", file=sys.stderr)
        return found | {name: files for name, files in read.items() if files}

    def files_of(self, package: str) -> set[str] | None:
        listing = self.lists.with_name(f"{self.root.name}-listings") / package / "files"
        if not listing.exists():
            listing.parent.mkdir(parents=True, exist_ok=True)
            cache = f"-oDir::Cache::pkgcache={self.lists.with_suffix('.bin')}"
            if not self.apt(cache, "download", package, cwd=listing.parent):
                return None
            (deb,) = listing.parent.glob("*.deb")
            listing.write_text(output_of("dpkg-deb", "--contents", deb))
            deb.unlink()
        paths = (line.split()[5].removeprefix("./") for line in listing.read_text().splitlines())
        return {match[1] for path in paths if (match := IN_DEFAULT_FOLDER.fullmatch(path))}

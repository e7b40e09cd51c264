"""Folders with very many files. Each kind of file is linked once, and its copies are relabelled.

Each function fills a folder, and returns what to scan in it.
"""

import io
import json
import os
import random
import tarfile

from support import archives, elf, graphs, macho, packages, pe
from support.tools import cached, write

SLOT = "slot0000000"


def _label(number):
    return f"item{number:07}"


def _copies(key, make, paths):
    template = cached(key, ".bin", make).read_bytes()
    for number, path in enumerate(paths):
        write(path, template.replace(SLOT.encode(), _label(number).encode())).chmod(0o755)


def _library(soname="", **options):
    return (soname, options), lambda path: elf.library(path, soname=soname, **options)


def _program(**options):
    return ("program", options), lambda path: elf.program(path, **options)


def libraries(folder, count):
    """Sound ones, all in one folder."""
    _copies(*_library(f"lib{SLOT}.so", defines=["f"]), (folder / f"lib{_label(n)}.so" for n in range(count)))
    return folder


def files(folder, count):
    """A thousand in each folder, and one of each thousand a library."""
    parts = [folder / _label(number) for number in range(count // 1000)]
    _copies(*_library(f"lib{SLOT}.so", defines=["f"]), (part / "libone.so" for part in parts))
    for part in parts:
        first = write(part / "0.txt", "some text\n")
        for number in range(1, 999):
            os.link(first, part / f"{number}.txt")
    return folder


def failing_programs(folder, count):
    """Each in a folder of its own, and each lacks another library."""
    _copies(*_program(needs=[f"lib{SLOT}.so"]), (folder / _label(n) / "app" for n in range(count)))
    return folder


def programs_and_failing_plug_ins(folder, count):
    """Each plug-in lacks a library and a symbol, which any of the programs might have brought."""
    _copies(*_program(defines=["api"]), (folder / "bin" / _label(n) for n in range(count)))
    plug_ins = (folder / "plugins" / f"{_label(n)}.so" for n in range(count))
    _copies(*_library(needs=[f"lib{SLOT}.so"]), plug_ins)
    _copies(*_library(uses=[SLOT]), (folder / "modules" / f"{_label(n)}.so" for n in range(count)))
    return folder


def torch_libraries(folder, count):
    """On Windows, torch loads every DLL of its folder before any of them is used."""
    names = (folder / "Lib/site-packages/torch/lib" / f"{_label(n)}.dll" for n in range(count))
    _copies("torch", lambda path: pe.build(path, exports=["f"]), names)
    return folder


def tree(folder, count):
    return graphs.build(folder, graphs.tree(count))


def chain(folder, count):
    return graphs.build(folder, graphs.chain(count))


def two_releases(folder, count):
    """In `b`, each library has dropped an export and lacks a library of its own. Returns both."""
    for side, options in {
        "a": {"defines": ["f", "g"]},
        "b": {"defines": ["f"], "needs": [f"libx{SLOT}.so"]},
    }.items():
        names = (folder / side / f"lib{_label(n)}.so" for n in range(count))
        _copies(*_library(f"lib{SLOT}.so", **options), names)
    return f"{folder / 'a'} {folder / 'b'}"


def conda_packages(folder, count):
    """Each has a program, whose library is gone from the package that it depends on."""
    program = _program(needs=[f"lib{SLOT}.so"], runpath="$ORIGIN/../lib")
    _copies(*program, (folder / "bin" / _label(n) for n in range(count)))
    for name in map(_label, range(count)):
        records = {
            name: {"depends": [f"lib{name} >=1"], "files": [f"bin/{name}"]},
            f"lib{name}": {"depends": [], "files": [f"lib/lib{name}.so"]},
        }
        for package, record in records.items():
            write(folder / f"conda-meta/{package}-1.0-0.json", json.dumps(record))
    return folder


def chain_of_dylibs(folder, count):
    """The last lacks its library. They are for x86-64, where relabelling breaks no signature."""
    following = "next0000000"
    options = {"defines": ["f"], "needs": {f"@rpath/{following}.dylib": ["f"]}, "rpaths": ["@loader_path"]}
    template = cached(
        "dylib", ".bin", lambda path: macho.build(path, name=f"@rpath/{SLOT}.dylib", arch="x86_64", **options)
    ).read_bytes()
    for number in range(count):
        need = _label(number + 1) if number + 1 < count else following
        content = template.replace(SLOT.encode(), _label(number).encode())
        write(folder / f"{_label(number)}.dylib", content.replace(following.encode(), need.encode()))
    return folder / f"{_label(0)}.dylib"


def failing_mac_programs(folder, count):
    """Each in a folder of its own, and each lacks another library."""
    options = {"needs": {f"@rpath/{SLOT}.dylib": ["f"]}, "rpaths": ["@loader_path"], "arch": "x86_64"}
    programs = (folder / _label(n) / "app" for n in range(count))
    _copies("mac program", lambda path: macho.program(path, **options), programs)
    return folder


def _filler(number):
    """2 MiB, of which a sixteenth does not compress."""
    return random.Random(number).randbytes(128 << 10).ljust(2 << 20, b"\0")


def _compressed_tar(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def layers_of_a_compressed_image(folder, count):
    """As from `docker save | gzip`, where the layers lie in the order of their digests."""
    layout = archives.OciLayout()
    layers = [{"app": elf.program(folder / "app")}, *({"data": _filler(number)} for number in range(count))]
    manifest = layout.image(layers, compression="", Cmd=["/app"])
    index = json.dumps({"manifests": [manifest]})
    files = layout.files | {"index.json": index}
    members = ((name, packages.content_of(files[name])) for name in sorted(files))
    return _compressed_tar(folder / "image.tar.gz", members)


def archives_in_a_compressed_tar(folder, count):
    """Each has another ending than the one before it."""
    library = elf.library(folder / "liba.so")
    members = (
        (
            f"{_label(n)}.{['tar', 'bundle'][n % 2]}",
            archives.tar_bytes({"liba.so": library, "data": _filler(n)}),
        )
        for n in range(count)
    )
    return _compressed_tar(folder / "all.tar.gz", members)

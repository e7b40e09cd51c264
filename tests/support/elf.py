"""Links ELF files from short descriptions.

A definition is NAME, NAME@@VERSION, NAME@VERSION (not the default) or data:NAME.
A use is NAME, LIBRARY:NAME@VERSION, weak:NAME or data:NAME.
"""

import struct
from pathlib import Path

from support.tools import FIXTURES, c_bytes, c_strings, cached, compile_c, patch, run, text_file

COMPILERS = {"glibc": "gcc", "musl": "musl-gcc"}


def _definitions(defines):
    source, versions = "", {}
    for index, symbol in enumerate(defines):
        if symbol.startswith("data:"):
            source += f"int {symbol[5:]} = 1;\n"
        elif "@" in symbol:
            source += f'int hide{index}(void) {{ return 0; }}\n__asm__(".symver hide{index},{symbol}");\n'
            versions[symbol.split("@")[-1]] = None
        else:
            source += f"int {symbol}(void) {{ return 0; }}\n"
    script = "".join(
        f"{name} {{ {'local: hide*;' * (index == 0)} }};\n" for index, name in enumerate(versions)
    )
    return source, script


def _references(uses):
    source, terms = "", ["0"]
    for use in uses:
        kind, _, symbol = use.rpartition(":")
        name = symbol.split("@")[0]
        source += (
            f"extern int {name};\n"
            if kind == "data"
            else f"int {name}(void){' __attribute__((weak))' * (kind == 'weak')};\n"
        )
        terms.append(name if kind == "data" else f"{name}()")
    return source + f"__attribute__((used)) static int use_all(void) {{ return {' + '.join(terms)}; }}\n"


def _note(json):
    text = json.encode() + b"\0"
    note = struct.pack("<III", 4, len(text), 0x407C0C0A) + b"FDO\0" + text + bytes(-len(text) % 4)
    return (
        f'__attribute__((used, aligned(4), section(".note.dlopen"))) static const char note[] = '
        f"{c_bytes(note)};\n"
    )


def _stand_ins(needs, uses, machine):
    """What the file is linked against. Like the real thing at build time, it has all that is asked of it."""
    paths = []
    for need in needs:
        defines = [use.rpartition(":")[2].replace("@", "@@") for use in uses if use.startswith(need + ":")]
        if need == needs[0]:
            defines += [use for use in uses if ":" not in use or use.startswith("data:")]
        paths.append(
            cached(
                (need, defines, machine),
                ".so",
                lambda path, need=need, defines=defines: library(
                    path, soname=need, defines=defines, machine=machine
                ),
            )
        )
    return paths


def _search_flags(rpath, runpath):
    if runpath is not None:
        return ["--enable-new-dtags", f"-rpath={runpath}"]
    return [] if rpath is None else ["--disable-new-dtags", f"-rpath={rpath}"]


def thread_local(size, alignment=8, model="initial-exec"):
    """A library's options for thread-local variables. "descriptor" is global-dynamic's other dialect."""
    source = f"""static __thread char block[{size}] __attribute__((aligned({alignment})));
        __attribute__((used)) static char* use_block(void) {{ return block; }}"""
    descriptor = ["-ftls-model=global-dynamic", "-mtls-dialect=gnu2"]
    return {
        "source": source,
        "compiler_flags": descriptor if model == "descriptor" else [f"-ftls-model={model}"],
    }


def library(
    path,
    *,
    soname=None,
    defines=(),
    needs=(),
    uses=(),
    rpath=None,
    runpath=None,
    flags=(),
    machine="x86_64",
    strings=(),
    dlopen_note=None,
    source="",
    section_headers=True,
    compiler_flags=(),
):
    """A shared library. Its SONAME is its file name unless one is given; an empty one means none."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    definitions, script = _definitions(defines)
    code = (
        definitions
        + _references(uses)
        + c_strings(strings)
        + (_note(dlopen_note) if dlopen_note else "")
        + source
    )
    native = machine == "x86_64"
    compiler = ["gcc"] if native else ["clang", f"--target={machine}-linux-gnu"]
    soname = path.name if soname is None else soname
    run(
        *(["ld", "-z", "noseparate-code", "-z", "norelro"] if native else ["ld.lld"]),
        "-shared",
        "--hash-style=gnu",
        "-o",
        path,
        compile_c(code, *compiler, "-fPIC", "-fno-builtin", "-fno-stack-protector", *compiler_flags),
        *([f"-soname={soname}"] if soname else []),
        *([f"--version-script={text_file(script, '.map')}"] if script else []),
        *_search_flags(rpath, runpath),
        *_stand_ins(needs, uses, machine),
        *flags,
    )
    if not section_headers:
        patch(patch(path, 40, bytes(8)), 60, bytes(4))
    return path


def program(
    path,
    *,
    defines=(),
    needs=(),
    uses=(),
    rpath=None,
    runpath=None,
    flags=(),
    libc="glibc",
    strings=(),
    source="",
):
    """A program that runs fixtures/linux_probe.c. It exports what it defines."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    compiler = COMPILERS[libc]
    probe = compile_c((FIXTURES / "linux_probe.c").read_text(), compiler, "-fPIE")
    code = compile_c(
        _definitions(defines)[0] + _references(uses) + c_strings(strings) + source,
        "gcc",
        "-fPIE",
        "-fno-builtin",
    )
    linker_flags = [
        "--no-as-needed",
        *_search_flags(rpath, runpath),
        *(["--export-dynamic"] if defines else []),
    ]
    run(
        compiler,
        "-o",
        path,
        probe,
        code,
        *(word for flag in linker_flags for word in ("-Xlinker", flag)),
        *_stand_ins(needs, uses, "x86_64"),
        *flags,
    )
    return path


def from_fixture(path, name, *flags):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    run("gcc", "-shared", "-fPIC", "-o", path, FIXTURES / name, *flags)
    return Path(path)

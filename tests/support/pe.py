"""Links PE files from short descriptions, with lld-link.

An export is NAME, #ORDINAL or NAME=DLL.TARGET (a forwarder). An import is NAME or #ORDINAL.
"""

import struct
import zlib
from pathlib import Path

from support.tools import FIXTURES, c_bytes, c_strings, cached, compile_c, patch, run, text_file

MACHINES = {"x64": ("x86_64", "i386:x86-64"), "x86": ("i686", "i386"), "arm64": ("aarch64", "arm64")}
BASE_SOURCE = (
    "int stub(void) { return 0; }\nvoid* __stdcall __delayLoadHelper2(void* a, void* b) { return 0; }\n"
)
PROBE_IMPORTS = (
    "GetEnvironmentVariableW AddDllDirectory LoadLibraryExW LoadLibraryA GetProcAddress GetLastError "
    "SetErrorMode "
    "K32EnumProcessModules GetModuleFileNameW WideCharToMultiByte GetStdHandle WriteFile ExitProcess"
)


def manifest(assemblies=(), files=(), name="Test", version="1.0.0.0", attributes=""):
    """The XML of a manifest. The two kinds of Microsoft assembly get their real identities.

    `version` is its own, and `attributes` are those of each dependentAssembly.
    """

    def identity(assembly):
        if assembly.startswith("Microsoft.VC"):
            return (
                f'version="{assembly[12]}.0.21022.8" publicKeyToken="1fc8b3b9a1e18e3b" '
                f'processorArchitecture="amd64"'
            )
        if assembly.startswith("Microsoft.Windows"):
            return (
                'version="6.0.0.0" publicKeyToken="6595b64144ccf1df" processorArchitecture="*" language="*"'
            )
        return 'version="1.0.0.0" processorArchitecture="amd64"'

    parts = [f'<assemblyIdentity type="win32" name="{name}" {identity(name).replace("1.0.0.0", version)}/>']
    parts += [f'<file name="{file}"/>' for file in files]
    parts += [
        (
            f"<dependency><dependentAssembly{attributes and ' '}{attributes}>"
            f'<assemblyIdentity type="win32" name="{each}" {identity(each)}/>'
            f"</dependentAssembly></dependency>"
        )
        for each in assemblies
    ]
    return (
        f'<?xml version="1.0"?><assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">'
        f"{''.join(parts)}</assembly>"
    )


def _import_arguments(dll, symbols, machine):
    """An import library, and the options that make the linker use each of its symbols."""
    aliases = [
        f"ordinal{symbol[1:]}_{zlib.crc32(dll.encode())}" if symbol.startswith("#") else symbol
        for symbol in symbols
    ]
    lines = [
        f"{alias} @{symbol[1:]} NONAME" if alias != symbol else symbol
        for alias, symbol in zip(aliases, symbols, strict=True)
    ]
    definition = text_file(f'LIBRARY "{dll}"\nEXPORTS\n' + "\n".join(lines), ".def")
    library = cached(
        (definition, machine),
        ".lib",
        lambda path: run("llvm-dlltool", "-m", MACHINES[machine][1], "-d", definition, "-l", path),
    )
    return [library, *(f"/include:__imp_{'_' * (machine == 'x86')}{alias}" for alias in aliases)]


def _export_option(export):
    if export.startswith("#"):
        return f"/export:ordinal{export[1:]}=stub,@{export[1:]},NONAME"
    return f"/export:{export}" if "=" in export else f"/export:{export}=stub"


def _resources(version, xml, manifest_id):
    script = f"1 VERSIONINFO FILEVERSION {version.replace('.', ',')}\nBEGIN\nEND\n" if version else ""
    script += f'{manifest_id} 24 "{text_file(xml, ".xml")}"\n' if xml else ""
    if not script:
        return []
    return [
        cached(
            script,
            ".res",
            lambda path: run("llvm-rc", "-no-preprocess", "-fo", path, "--", text_file(script, ".rc")),
        )
    ]


def _load_config(machine, load_flags, hybrid):
    config = bytearray(256)
    struct.pack_into("<I", config, 0, len(config))
    struct.pack_into("<H", config, 54 if machine == "x86" else 78, load_flags)
    struct.pack_into("<Q", config, 200, int(hybrid))
    return f"__attribute__((aligned(8))) const unsigned char _load_config_used[] = {c_bytes(config)};\n"


def _optional_header(path):
    return struct.unpack_from("<I", path.read_bytes(), 60)[0] + 24


def _metadata(references, pinvokes):
    """ECMA-335 metadata with the ModuleRef, ImplMap and AssemblyRef tables alone."""
    strings = bytearray(b"\0")

    def string(text):
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text) - 1

    calls = [(scope, name) for scope, names in enumerate(pinvokes.values(), 1) for name in names]
    tables = struct.pack(
        "<I4BQQ3I",
        0,
        2,
        0,
        0,
        1,
        1 << 0x1A | 1 << 0x1C | 1 << 0x23,
        0,
        len(pinvokes),
        len(calls),
        len(references),
    )
    tables += b"".join(struct.pack("<H", string(library)) for library in pinvokes)
    tables += b"".join(struct.pack("<4H", 0x100, 3, string(name), scope) for scope, name in calls)
    tables += b"".join(struct.pack("<14xH4x", string(name)) for name in references)
    root = struct.pack("<4sHHII4sHH", b"BSJB", 1, 1, 0, 4, b"v4", 0, 2)
    start = len(root) + 32
    root += struct.pack(
        "<II4sII12s", start, len(tables), b"#~", start + len(tables), len(strings), b"#Strings"
    )
    return root + tables + strings


def _mark_as_managed(path, machine):
    """lld-link cannot write a .NET header, so point that directory at the section that holds one."""
    content = path.read_bytes()
    address = content[content.index(b".clr\0") + 12 :][:4]
    patch(
        path,
        _optional_header(path) + (96 if machine == "x86" else 112) + 14 * 8,
        address + struct.pack("<I", 72),
    )
    (offset,) = struct.unpack_from("<I", content, content.index(b".clr\0") + 20)
    patch(path, offset + 8, struct.pack("<I", int.from_bytes(address, "little") + 72))


def build(
    path,
    *,
    exports=(),
    imports=None,
    delayed=None,
    machine="x64",
    version=None,
    assemblies=(),
    xml=None,
    manifest_id=None,
    load_flags=0,
    hybrid=False,
    guarded=False,
    linker=None,
    clr_flags=None,
    references=(),
    pinvokes=None,
    strings=(),
    sections=None,
    probe=False,
):
    """An EXE if the name says so, otherwise a DLL. With `probe`, the EXE runs fixtures/windows_probe.c."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    is_program = path.suffix == ".exe"
    imports, sections = dict(imports or {}), dict(sections or {})
    source = BASE_SOURCE + c_strings(strings)
    if probe:
        source += (FIXTURES / "windows_probe.c").read_text()
        imports["kernel32.dll"] = PROBE_IMPORTS.split()
    if load_flags or hybrid:
        source += _load_config(machine, load_flags, hybrid)
    if clr_flags is not None:
        sections[".clr"] = struct.pack("<IHH8xI52x", 72, 2, 5, clr_flags) + _metadata(
            references, pinvokes or {}
        )
    for index, (name, data) in enumerate(sections.items()):
        source += f'__attribute__((used, section("{name}"))) const char section{index}[] = {c_bytes(data)};\n'

    arguments = [compile_c(source, "clang", f"--target={MACHINES[machine][0]}-pc-windows-msvc", "-w")]
    arguments += (
        [f"/entry:{'probe' if probe else 'stub'}", "/subsystem:console"]
        if is_program
        else ["/dll", "/noentry"]
    )
    arguments += map(_export_option, exports)
    for dll, symbols in {**imports, **(delayed or {})}.items():
        arguments += _import_arguments(dll, symbols, machine)
    arguments += [f"/delayload:{dll}" for dll in delayed or {}]
    arguments += _resources(
        version,
        xml or (manifest(assemblies) if assemblies else None),
        manifest_id or (1 if is_program else 2),
    )

    def make(linked):
        side_product = linked.with_suffix(".lib")
        run(
            "lld-link",
            f"/machine:{machine}",
            "/nodefaultlib",
            "/safeseh:no",
            "/opt:noref",
            "/threads:1",
            f"/out:{linked}",
            f"/implib:{side_product}",
            *arguments,
        )
        side_product.unlink(missing_ok=True)

    path.write_bytes(cached(arguments, ".pe", make).read_bytes())
    if linker:
        patch(path, _optional_header(path) + 2, bytes(linker))
    if guarded:
        patch(path, _optional_header(path) + 70, struct.pack("<H", 0x4160))
    if clr_flags is not None:
        _mark_as_managed(path, machine)
    return path


def api_set_schema(sets):
    """A version 6 schema. Each set maps importers to hosts; the importer "" is the default."""
    strings, values, entries = b"", b"", b""
    values_at = 28 + 24 * len(sets)
    strings_at = values_at + 20 * sum(map(len, sets.values()))

    def place(text):
        nonlocal strings
        strings += text.encode("utf-16-le")
        return strings_at + len(strings) - 2 * len(text), 2 * len(text)

    for name, hosts in sets.items():
        entries += struct.pack(
            "<6I", 0, *place(name), 2 * name.rindex("-"), values_at + len(values), len(hosts)
        )
        for importer, host in hosts.items():
            values += struct.pack("<5I", 0, *place(importer), *place(host))
    return (
        struct.pack("<7I", 6, strings_at + len(strings), 0, len(sets), 28, 0, 31) + entries + values + strings
    )


def windows_root(root, machine="x64", api_sets=None):
    """The least that makes a folder a Windows drive."""
    build(root / "Windows/System32/kernel32.dll", machine=machine, exports=["Sleep"])
    if api_sets:
        build(root / "Windows/System32/apisetschema.dll", sections={".apiset": api_set_schema(api_sets)})
    return root

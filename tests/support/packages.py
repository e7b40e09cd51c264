"""Writes archives and models."""

import struct
import zipfile
import zlib
from pathlib import Path

from support.tools import write


def content_of(member):
    if isinstance(member, Path):
        return member.read_bytes()
    return member.encode() if isinstance(member, str) else member


def zip_of(path, members, compression=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, member in members.items():
            archive.writestr(name, content_of(member))
    return path


def zip64_of(path, members):
    """Uses the zip64 records, which zipfile keeps for sizes past its limit."""
    limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 1
    try:
        return zip_of(path, members)
    finally:
        zipfile.ZIP64_LIMIT = limit


def pyinstaller(
    bootloader, python_library, members=None, *, links=None, shared=(), options=(), python=311, signature=b""
):
    """Appends a PyInstaller archive to the bootloader. Without members, it is a onedir program."""
    entries = [(name, b"b", content_of(member)) for name, member in (members or {}).items()]
    entries += [(name, b"n", target.encode() + b"\0") for name, target in (links or {}).items()]
    entries += [(reference, b"d", b"") for reference in shared]
    entries += [(option, b"o", b"") for option in options] + [("main", b"s", b"code")]
    data, contents = b"", b""
    for name, kind, content in entries:
        stored = zlib.compress(content)
        padded = name.encode() + bytes(16 - (18 + len(name)) % 16)
        contents += (
            struct.pack(">4IBc", 18 + len(padded), len(data), len(stored), len(content), 1, kind) + padded
        )
        data += stored
    cookie = struct.pack(
        ">8s4I64s",
        b"MEI\x0c\x0b\x0a\x0b\x0e",
        len(data) + len(contents) + 88,
        len(data),
        len(contents),
        python,
        python_library.encode(),
    )
    return write(bootloader, bootloader.read_bytes() + data + contents + cookie + signature)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """One protobuf field."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(content_of(value))) + content_of(value)


def external_tensor(location, floats=4, **keys):
    entries = b"".join(
        field(13, field(1, key) + field(2, str(value)))
        for key, value in {"location": location, **keys}.items()
    )
    return field(1, floats) + field(2, 1) + field(8, "weights") + entries + field(14, 1)


def nested(fields, message):
    """The message inside fields of these numbers, outermost first."""
    for number in reversed(fields):
        message = field(number, message)
    return message


def model(path, *tensors, extra=b""):
    """An ONNX model whose graph has these initializers."""
    return write(
        path, field(1, 9) + field(2, "test") + field(7, b"".join(field(5, each) for each in tensors)) + extra
    )

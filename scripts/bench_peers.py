"""bench_peers.py CUSOLVER DRIVER ENVIRONMENT IMAGE OPEN_EACH: depscan beside the tools that it replaces."""

import sys
import tempfile
from pathlib import Path

from timing import RELEASE, STATIC, milliseconds, peak_megabytes, print_heading, print_row

FFMPEG = "/usr/bin/ffmpeg"


def starts_with(path: Path, magic: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def compare(work: str, ours: str, peer_name: str, peer: str) -> None:
    memory = peak_megabytes(ours)
    our_time, peer_time = milliseconds(ours, peer)
    ratio = f"{our_time / peer_time:.2f}"
    print_row(work, f"{our_time:.1f} ms", f"{memory:.0f} MB", peer_name, f"{peer_time:.1f} ms", ratio)


def compare_with_ldd(work: str, file: str, options: str = "") -> None:
    compare(work, f"{RELEASE} {options} {file}", "`ldd -r`", f"ldd -r {file}")


def compare_with_ldd_on_each(folder: Path) -> None:
    programs = sorted({str(path.resolve()) for path in folder.iterdir() if starts_with(path, b"\x7fELF")})
    with tempfile.NamedTemporaryFile("w") as listing:
        print(*programs, sep="\n", file=listing, flush=True)
        peer = f"xargs -a {listing.name} -n 1 ldd -r"
        compare(f"`{folder}`, {len(programs)} programs", f"{RELEASE} {folder}", "`ldd -r` on each", peer)


def compare_with_tar(image: Path) -> None:
    layers = [blob for blob in (image / "blobs/sha256").iterdir() if starts_with(blob, b"\x1f\x8b")]
    size = sum(layer.stat().st_size for layer in layers) >> 20
    peer = "; ".join(f"tar -tzf {layer}" for layer in layers)
    work = f"an image with {len(layers)} gzip layers of {size} MB"
    compare(work, f"{RELEASE} {image}", "`tar -tzf` on each", f"sh -c '{peer}'")


def main(cusolver: str, driver: str, environment: str, image: str, open_each: str) -> None:
    print_heading("Work", "depscan", "Peak memory", "Peer", "Its time", "Ratio")
    compare_with_ldd("ffmpeg, every symbol", FFMPEG)
    compare_with_ldd("libcusolver.so.12, with no driver", cusolver)
    compare_with_ldd("libcusolver.so.12, with a driver", cusolver, f"--path {driver}")
    compare_with_ldd("`/bin/ls`", "/bin/ls")
    static = f"{STATIC} --no-symbols {FFMPEG}"
    compare("ffmpeg, static build, `--no-symbols`", static, "`libtree`", f"libtree {FFMPEG}")
    compare(
        "a conda environment, as a folder",
        f"{RELEASE} {environment}",
        "a C loop that reads 8 bytes of each file",
        f"{open_each} {environment}",
    )
    for module in ("netCDF4", "torch"):
        real = f"{environment}/bin/python -c 'import {module}'"
        peak_megabytes(real)  # the first import also compiles its sources
        compare(f"`--import {module}`", f"{RELEASE} --import {module} {environment}", "the import", real)
    compare_with_tar(Path(image))
    compare_with_ldd_on_each(Path("/usr/bin"))


main(*sys.argv[1:])

"""The rules that Wine implements. `agree` loads the files under Wine and compares verdict and files."""

import pytest

from oracle import windows_layouts
from oracle.windows import agree
from support import pe, wine
from support.depscan import scan
from support.tools import write

pytestmark = [pytest.mark.whole, pytest.mark.usefixtures("wine_prefix")]

ORDERS = {
    "standard": ["app", "work", "path"],
    "altered": ["plug", "work", "path"],
    "default-dirs": ["plug", "app", "added"],
}


def probe(here, **description):
    return pe.build(here / "app/app.exe", probe=True, **description)


@pytest.mark.parametrize("seed", range(30))
def test_a_random_layout(here, seed):
    assert windows_layouts.check(seed, here) in ("loads", "fails")


@pytest.mark.parametrize("mode", ORDERS)
def test_the_order_of_folders(here, mode):
    for folder in ["app", "plug", "work", "path", "added"]:
        pe.build(here / folder / "dep.dll", exports=["f"])
    files = probe(here), pe.build(here / "plug/in.dll", imports={"DEP.dll": ["f"]})
    options = {"mode": mode, "path": [here / "path"], "added": [here / "added"], "cwd": here / "work"}
    for folder in ORDERS[mode]:
        assert agree(here, *files, **options).path_of("dep.dll") == here / folder / "dep.dll"
        (here / folder / "dep.dll").unlink()
    agree(here, *files, **options).only("missing-library", "not-searched")


def test_a_loaded_module_wins_over_any_folder(here):
    pe.build(here / "app/dep.dll", exports=["old"])
    pe.build(here / "plug/dep.dll", exports=["old", "new"])
    plugin = pe.build(here / "plug/in.dll", imports={"dep.dll": ["new"]})
    finding = agree(here, probe(here, imports={"dep.dll": ["old"]}), plugin, mode="altered").only(
        "missing-symbol", "shadowed"
    )
    assert "error 127" in finding["loader_error"]


def test_another_architecture_is_passed_over_but_named_when_alone(here):
    pe.build(here / "app/dep.dll", machine="x86", exports=["f"])
    program = probe(here, imports={"dep.dll": ["f"]})
    assert "0xc000007b" in agree(here, program).only("unusable-library", "wrong-architecture")["loader_error"]
    pe.build(here / "path/dep.dll", exports=["f"])
    agree(here, program, path=[here / "path"]).sound()


def test_a_file_that_is_no_dll_ends_the_search(here):
    write(here / "app/dep.dll", "some text\n" * 20)
    pe.build(here / "path/dep.dll", exports=["f"])
    agree(here, probe(here, imports={"dep.dll": ["f"]}), path=[here / "path"]).only(
        "unusable-library", "not-a-library"
    )


def test_a_forwarders_dll_loads_only_if_the_export_is_used(here):
    pe.build(here / "app/dep.dll", exports=["f", "moved=absent.g", "chained=next.#3"])
    pe.build(here / "app/next.dll", exports=["#3"])
    assert agree(here, probe(here, imports={"dep.dll": ["f", "chained"]})).sound().path_of("next.dll")
    assert agree(here, probe(here, imports={"dep.dll": ["moved"]})).only("missing-library")["chain"] == [
        "app.exe",
        "dep.dll",
        "absent.dll",
    ]


def test_a_missing_ordinal(here):
    pe.build(here / "app/dep.dll", exports=["#3", "#5"])
    finding = agree(here, probe(here, imports={"dep.dll": ["#4"]})).only("missing-symbol")
    assert (
        finding["name"] == "#4"
        and "0xc0000138" in finding["loader_error"]
        and "error 182" in finding["loader_error"]
    )


def test_api_sets_resolve_through_the_real_schema(here):
    pe.build(here / "app/dep.dll", exports=["nap=api-ms-win-core-synch-l1-2-0.Sleep"])
    imports = {
        "api-ms-win-core-synch-l1-2-99.dll": ["SleepEx"],
        "api-ms-win-crt-heap-l1-1-0.dll": ["malloc"],
        "dep.dll": ["nap"],
    }
    assert agree(here, probe(here, imports=imports)).sound().module("ucrtbase.dll")["system"]
    agree(here, probe(here, imports={"api-ms-win-core-synch-l1-9-0.dll": ["Sleep"]})).only(
        "missing-library", "system-feature"
    )


def test_a_private_assembly_redirects_its_files(here):
    write(here / "plug/Parts/Parts.manifest", pe.manifest(name="Parts", files=["dep.dll"]))
    for folder in ["plug/Parts", "app"]:
        pe.build(here / folder / "dep.dll", exports=["f"])
    plugin = pe.build(here / "plug/in.dll", imports={"dep.dll": ["f"]}, assemblies=["Parts"])
    assert agree(here, probe(here), plugin).path_of("dep.dll") == here / "plug/Parts/dep.dll"


def test_shared_assemblies_come_from_winsxs(here):
    imports = {"comctl32.dll": ["InitCommonControls"], "msvcr90.dll": ["malloc"]}
    report = agree(
        here,
        probe(here, imports=imports, assemblies=["Microsoft.Windows.Common-Controls", "Microsoft.VC90.CRT"]),
    ).sound()
    assert "winsxs" in report.module("msvcr90.dll")["path"]


def test_wines_own_files_are_sound(wine_prefix):
    assert scan("--root", wine_prefix, wine_prefix / "drive_c/windows/system32").exit_code == 0


@pytest.mark.parametrize("first_fails", [False, True])
def test_a_failed_load_is_rolled_back(here, first_fails):
    # Wine takes back the DLL that failed. Unlike Windows, it keeps those that were loaded for it.
    first = pe.build(
        here / "a/first.dll", exports=["f"], imports={"absent.dll": ["g"]} if first_fails else {}
    )
    second = pe.build(here / "b/second.dll", imports={"first.dll": ["f"]})
    env = {"PROBE_ALTERED": "1", "PROBE_TRY": wine.spelt(first), "PROBE_DLL": wine.spelt(second)}
    assert wine.run(pe.build(here / "app/app.exe", probe=True), env=env).returncode == (
        126 if first_fails else 0
    )


def test_a_required_dll_that_is_also_delay_loaded(here):
    pe.build(here / "dep.dll", exports=["f"], imports={"absent.dll": ["g"]})
    program = pe.build(here / "app.exe", probe=True, delayed={"dep.dll": ["f"]})
    assert (wine.run(program).returncode, wine.run(program, env={"PROBE_DLL": "dep.dll"}).returncode) == (
        0,
        126,
    )
    assert (scan(program).exit_code, scan(program, "--require", "dep.dll").exit_code) == (0, 1)

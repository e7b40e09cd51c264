"""Each bundle that is written is also run, from another place and with its sources gone."""

import shutil
import subprocess

import pytest

from support import depscan, elf, packages
from support.bundles import files_in, loaded_after_moving
from support.depscan import advice
from support.tools import link, run, write


def test_only_the_program_is_edited(here, bundle, app):
    before = app.read_bytes()
    report = bundle(app).sound()
    assert files_in(here / "dist") == ["bin/app", "lib/liblow.so.1", "lib/libmid.so.1"]
    assert report.edited == {"bin/app"} and app.read_bytes() == before
    assert loaded_after_moving(here) == ["lib/liblow.so.1", "lib/libmid.so.1"]


@pytest.mark.parametrize("tag", ["rpath", "runpath"])
def test_a_library_with_a_path_of_its_own_is_edited(here, bundle, app, tag):
    """That path ends in the name of a symbol, which the linker stores only once."""
    own = {tag: f"{here}/build/low"}
    elf.library(here / "build/mid/libmid.so.1", needs=["liblow.so.1"], uses=["low"], defines=["mid"], **own)
    assert bundle(app).sound().edited == {"bin/app", "lib/libmid.so.1"}
    assert "lib/liblow.so.1" in loaded_after_moving(here)


def test_a_runpath_that_is_right_but_not_inherited(here, bundle):
    elf.library(here / "build/lib/liblow.so")
    elf.library(here / "build/lib/libmid.so", needs=["liblow.so"])
    app = elf.program(here / "build/bin/app", needs=["libmid.so"], runpath="$ORIGIN/../lib")
    assert bundle(app, "--path", here / "build/lib").sound().edited == {"bin/app"}
    assert len(loaded_after_moving(here)) == 2


def test_a_library_that_is_linked_by_its_path_and_a_loader_of_the_build(here, bundle):
    library = elf.library(here / "build/libbare.so", soname="", defines=["f@@V1"])
    loader = shutil.copy("/lib64/ld-linux-x86-64.so.2", here / "build")
    flags = [library, f"-Wl,--dynamic-linker={loader}"]
    bundle(elf.program(here / "build/app", uses=["f"], flags=flags)).sound()
    assert loaded_after_moving(here) == ["lib/libbare.so"]


def test_what_every_profile_has_is_left_to_it(here, bundle):
    app = elf.program(here / "build/app", needs=["libz.so.1", "libjq.so.1", "libm.so.6"])
    assert "libz.so.1" in bundle(app, machines=["debian-12", "debian-13"]).sound().plan["left_to_system"]
    assert loaded_after_moving(here) == ["lib/libjq.so.1", "lib/libonig.so.5"]


def test_an_applications_own_copy_is_kept_though_the_profile_has_that_name(here, bundle):
    elf.library(here / "build/libz.so.1", defines=["own_function"])
    bundle(elf.program(here / "build/app", needs=["libz.so.1"], uses=["own_function"], runpath="$ORIGIN"))
    assert loaded_after_moving(here) == ["lib/libz.so.1"]


def test_a_system_library_that_a_profile_has_too_old_is_copied(here, bundle):
    uses = ["libstdc++.so.6:_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE@GLIBCXX_3.4.30"]
    library = elf.library(here / "build/libown.so", needs=["libstdc++.so.6"], uses=uses)
    actions = bundle(library, "--dry-run", machines=["rhel-9"]).plan["actions"]
    assert "lib/libstdc++.so.6" in [each.get("to") for each in actions]
    assert "libstdc++.so.6" in bundle(library, "--dry-run").plan["left_to_system"]


def test_too_new_a_glibc_is_refused_with_its_symbols(here, bundle, app):
    message = bundle(app, machines=["debian-12", "debian-11"]).only("missing-version")["message"]
    assert "app needs" in message and "__libc_start_main" in message and not (here / "dist").exists()
    assert "(for " in bundle("/usr/bin/jq", machines=["rhel-7"]).findings[0]["message"]


def test_two_files_of_one_name_are_refused(here, bundle):
    programs = []
    for name in "one", "two":
        elf.library(here / name / "libsame.so.1", defines=["shared", name])
        programs.append(elf.program(here / name / name, needs=["libsame.so.1"], runpath="$ORIGIN"))
    report = bundle(*programs)
    assert report.exit_code == 1 and "two different files" in report.findings[0]["message"]
    shutil.copy(here / "one/libsame.so.1", here / "two")
    bundle(*programs).sound()


def test_a_second_name_of_a_library_is_a_link(here, bundle, app):
    link(here / "build/low/liblow.so", "liblow.so.1")
    bundle(app, "--require", "liblow.so").sound()
    assert (here / "dist/lib/liblow.so").is_symlink()
    assert loaded_after_moving(here, "liblow.so").count("lib/liblow.so.1") == 1


@pytest.mark.parametrize("mark", ["payload", "checksum"])
def test_a_file_that_may_not_be_edited(here, bundle, app, mark):
    def seal(path):
        if mark == "checksum":
            return write(path.with_name(f".{path.name}.hmac"), "0" * 64)
        return write(path, path.read_bytes() + b"a payload")

    seal(app)
    assert "-rpath" in advice(bundle(app).only("not-portable", "badly-built"))
    right = elf.program(here / "build/app", needs=["libmid.so.1"], uses=["mid"], runpath="$ORIGIN/../lib")
    seal(right)
    folders = ["--look-in", here / "build"]
    assert bundle(right, *folders).sound().edited == {"lib/libmid.so.1"}
    assert (here / "dist/bin/app").read_bytes() == right.read_bytes()
    assert len(loaded_after_moving(here)) == 2


def test_a_driver_and_a_stub_are_never_copied(here, bundle):
    elf.library(here / "build/libcuda.so.1", defines=["cuInit"])
    app = elf.program(here / "build/app", needs=["libcuda.so.1"], uses=["cuInit"], runpath="$ORIGIN")
    report = bundle(app)
    assert "driver" in report.left_out["libcuda.so.1"] and files_in(here / "dist") == ["bin/app"]
    report.only("missing-library", "driver", "warning")


def test_a_part_of_glibc_is_never_copied(here, bundle):
    shutil.copy("/lib/x86_64-linux-gnu/libm.so.6", elf.library(here / "build/libm.so.6"))
    bundle(elf.program(here / "build/app", needs=["libm.so.6"], runpath="$ORIGIN")).sound()
    assert files_in(here / "dist") == ["bin/app"]


def test_a_library_that_is_nowhere(here, bundle):
    app = elf.program(here / "build/app", needs=["libgone.so.1"])
    report = bundle(app)
    assert "--look-in" in report.left_out["libgone.so.1"]
    assert "depscan bundle" not in str(report.only("missing-library"))


def test_an_exclusion(here, bundle, app):
    report = bundle(app, "--exclude", "liblow*", "--exclude", "libtypo*", "--ignore", "liblow*")
    assert files_in(here / "dist") == ["bin/app", "lib/libmid.so.1"]
    assert "'libtypo*' matched nothing" in report.stderr and "'liblow*'" not in report.stderr


def test_parts_that_a_library_opens(here, bundle):
    for name in "providers_shared", "providers_cuda":
        elf.library(
            here / f"build/ort/libonnxruntime_{name}.so", needs=["libhelp.so"], runpath="$ORIGIN/../x"
        )
    elf.library(here / "build/ort/libonnxruntime_providers_tensorrt.so", needs=["libgone.so"])
    elf.library(here / "build/x/libhelp.so")
    elf.library(here / "build/ort/libonnxruntime.so.1")
    app = elf.program(here / "build/app", needs=["libonnxruntime.so.1"], runpath="$ORIGIN/ort")
    model = packages.model(here / "build/net.onnx", packages.external_tensor("weights/w.bin"))
    write(here / "build/weights/w.bin", bytes(16))
    assert list(bundle(app, model).sound().left_out) == ["libonnxruntime_providers_tensorrt.so"]
    assert {"net.onnx", "weights/w.bin"} < set(files_in(here / "dist"))
    assert "lib/libhelp.so" in loaded_after_moving(here, "libonnxruntime_providers_cuda.so")


@pytest.fixture
def qt_app(here):
    qt = here / "build/qt"
    elf.library(qt / "lib/libQt6Core.so.6", needs=["libc.so.6"], uses=["libc.so.6:dladdr@GLIBC_2.34"])
    constructor = "_ZN15QGuiApplicationC1ERiPPci"
    elf.library(
        qt / "lib/libQt6Gui.so.6", needs=["libQt6Core.so.6"], defines=[constructor], runpath="$ORIGIN"
    )
    elf.library(qt / "lib/libQt6XcbQpa.so.6")
    for name in "platforms/libqxcb.so", "platforms/libqoffscreen.so", "platformthemes/libqgtk3.so":
        elf.library(qt / "plugins" / name, needs=["libQt6XcbQpa.so.6"], runpath=f"{qt}/lib")
    return elf.program(here / "build/app", needs=["libQt6Gui.so.6"], uses=[constructor], runpath=f"{qt}/lib")


def test_qts_plug_ins(here, bundle, qt_app):
    assert list(bundle(qt_app, env={"QT_QPA_PLATFORM": "vnc"}).sound().left_out) == ["libqgtk3.so"]
    assert "Plugins = plugins" in (here / "dist/bin/qt.conf").read_text()
    plug_ins = [f"{here}/moved elsewhere/plugins/platforms/libq{name}.so" for name in ("xcb", "offscreen")]
    assert "lib/libQt6XcbQpa.so.6" in loaded_after_moving(here, *plug_ins)


def test_a_desktop_keeps_what_its_drivers_share(here, bundle):
    for name in "libGL.so.1", "libX11.so.6":
        elf.library(here / "build" / name)
    app = elf.program(here / "build/app", needs=["libGL.so.1", "libX11.so.6"], runpath="$ORIGIN")
    assert "--with desktop" in bundle(app, "--dry-run").plan["notes"][0]
    bundle(app, "--with", "desktop").sound()
    assert files_in(here / "dist") == ["bin/app"]


def test_a_library_that_would_shadow_the_newest_drivers(here, bundle):
    elf.library(here / "build/libGL.so.1")
    elf.library(here / "build/libstdc++.so.6", defines=["f@@GLIBCXX_3.4.31", "g@@CXXABI_1.3.14"])
    needs, uses = ["libstdc++.so.6", "libGL.so.1"], ["libstdc++.so.6:f@GLIBCXX_3.4.31"]
    app = elf.program(here / "build/app", needs=needs, uses=uses, runpath="$ORIGIN")
    report = bundle(app, "--with", "desktop", machines=["debian-12", "debian-13"])
    assert report.exit_code == 1 and "Debian 13" in report.findings[0]["message"]


def test_a_framework_whose_data_cannot_be_supplied(here, bundle):
    elf.library(here / "build/libgstreamer-1.0.so.0")
    app = elf.program(here / "build/app", needs=["libgstreamer-1.0.so.0"], runpath="$ORIGIN")
    assert "GST_PLUGIN_SYSTEM_PATH_1_0" in advice(bundle(app).undecided())
    assert loaded_after_moving(here) == ["lib/libgstreamer-1.0.so.0"]


def test_a_programs_own_data(here, bundle):
    app = elf.program(here / "usr/bin/app", strings=[f"{here}/usr/share/tables"])
    write(here / "usr/share/tables/app_de.qm", "a translation")
    bundle(app, "--dry-run").sound()
    write(here / "usr/share/tables/units.dat", "m")
    assert "share/tables" in bundle(app, "--dry-run").undecided()["message"]


def test_a_sysroot_of_another_processor(here, bundle):
    root = here / "sysroot"
    shutil.copytree("/usr/aarch64-linux-gnu/lib", root / "lib", symlinks=True)
    elf.library(root / "usr/lib/libdep.so.1", machine="aarch64")
    library = elf.library(root / "opt/libown.so", needs=["libdep.so.1"], machine="aarch64")
    bundle(library, "--root", root).sound()
    assert files_in(here / "dist") == ["lib/libdep.so.1", "lib/libown.so"]
    assert "$ORIGIN" in run("readelf", "-d", here / "dist/lib/libown.so")


def test_a_scan_offers_the_command(here, app):
    (fix,) = [
        fix
        for fix in depscan.scan(app, "--on", "debian-12").findings[0]["fixes"]
        if "depscan bundle" in (fix["command"] or "")
    ]
    line = fix["command"].replace("depscan", str(depscan.PROGRAM), 1)
    subprocess.run(["sh", "-c", line], cwd=here, check=True, capture_output=True)
    (here / "for-debian-12").rename(here / "dist")
    assert len(loaded_after_moving(here)) == 2


def test_a_scan_of_a_release_notes_a_library_that_nothing_loads(here, bundle, app):
    bundle(app)
    assert depscan.scan(here / "dist", "--on", "debian-12").all_findings == []
    elf.library(here / "dist/lib/libspare.so.2")
    (note,) = depscan.scan(here / "dist", "--on", "debian-12").sound().all_findings
    assert (note["code"], note["name"]) == ("unused-library", "libspare.so.2")


@pytest.mark.parametrize("string", ["../share/tables-4", "/share/tables-4", "%s/share/tables-4/%s"])
def test_data_that_a_program_finds_from_its_own_place(here, bundle, string):
    app = elf.program(here / "usr/bin/app", strings=[string, "/opt/other/share/spare"])
    write(here / "usr/share/tables-4/units.dat", "m")
    write(here / "usr/share/spare/units.dat", "m")
    bundle(app).sound()
    assert files_in(here / "dist") == ["bin/app", "share/tables-4/units.dat"]


def test_data_that_may_be_sought_below_the_prefix(here, bundle):
    app = elf.program(here / "usr/bin/app", strings=["first", f"{here}/usr", "/share/tables"])
    write(here / "usr/share/tables/units.dat", "m")
    assert "may not find" in bundle(app).undecided()["message"]
    assert (here / "dist/share/tables/units.dat").exists()


def test_a_string_table_that_an_edit_spreads_over_two_segments(here, bundle):
    names = [f"function_with_a_long_name_{number}" for number in range(110)]
    elf.library(here / "build/libown.so", defines=names)
    app = elf.program(here / "build/app", needs=["libown.so"], uses=names, flags=["-no-pie"])
    bundle(app, "--path", here / "build").sound()
    assert loaded_after_moving(here) == ["lib/libown.so"]


def test_one_programs_own_copy_would_serve_another(here, bundle):
    elf.library(here / "own/libz.so.1")
    one = elf.program(here / "one", needs=["libz.so.1"], runpath="$ORIGIN/own")
    report = bundle(one, elf.program(here / "two", needs=["libz.so.1"]))
    assert report.exit_code == 1 and "two different files" in report.findings[0]["message"]


def test_the_plug_ins_of_a_folder(here, bundle):
    elf.program(here / "build/app")
    elf.library(here / "build/plugins/spell.so", needs=["libdict.so"], runpath="$ORIGIN/..")
    elf.library(here / "build/libdict.so")
    bundle(here / "build").sound()
    assert "bin/plugins/spell.so" in loaded_after_moving(here, "$ORIGIN/plugins/spell.so")


@pytest.mark.parametrize("is_required", [False, True])
def test_a_plug_in_by_its_path_from_the_program(here, bundle, is_required):
    path = "$ORIGIN/../lib/app/m.so"
    app = elf.program(here / "build/bin/app", strings=[] if is_required else ["first", path])
    elf.library(here / "build/lib/app/m.so")
    bundle(app, *(["--require", path] if is_required else [])).sound()
    assert loaded_after_moving(here, path) == ["lib/app/m.so"]


def test_a_library_gets_the_name_that_it_is_linked_by(here, bundle):
    bundle(elf.library(here / "libown.so.1.2", soname="libown.so.1")).sound()
    assert files_in(here / "dist") == ["lib/libown.so.1", "lib/libown.so.1.2"]


def test_data_in_the_tree_that_it_was_built_in(here, bundle):
    source, assets = write(here / "src/main.c", ""), write(here / "assets/logo.png", "")
    message = bundle(elf.program(here / "out/app", strings=["/tmp/", str(source), str(assets)])).undecided()
    assert "logo.png" in message["message"] and " and " not in message["message"]


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["/lib/x86_64-linux-gnu/libm.so.6"], "part of the C library"),
        (["libcuda.so.1"], "a driver"),
        (["--root", "root", "/usr/bin/jq"], "--command /usr/bin/jq"),
        (["libown.so", "-o", "no/../dist"], "goes up"),
    ],
)
def test_what_cannot_have_been_meant(here, arguments, words):
    for name in "libcuda.so.1", "libown.so":
        elf.library(here / name)
    elf.program(here / "root/usr/bin/jq")
    output = [] if "-o" in arguments else ["-o", "dist"]
    done = depscan.run("bundle", "--for", "debian-12", *arguments, *output, cwd=here)
    assert done.returncode == 2 and words in done.stderr and not (here / "dist").exists()

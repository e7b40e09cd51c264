"""--from-error on the real output of failures, and `depscan explain`."""

import json
import re
import subprocess
import textwrap

import jsonschema
import pytest

from support import archives, depscan, elf, pe, wine
from support.tools import PROJECT, write


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode != 0
    return done.stderr


def from_error(log, *arguments, **options):
    return depscan.scan("--from-error", "-", *arguments, input=log.encode(), **options)


def explanation(report, code, name):
    first = report.all_findings[0]
    assert (first["code"], first["name"], first["severity"], report.exit_code) == (code, name, "error", 1)
    assert first["explains"]
    return first


@pytest.mark.parametrize("libc", ["glibc", "musl"])
def test_a_program_that_does_not_start(here, libc):
    elf.library(here / "lib/liba.so", needs=["libgone.so.1"])
    program = elf.program(here / "app", needs=["liba.so"], rpath="$ORIGIN/lib", libc=libc)
    explanation(from_error(output_of(program)), "missing-library", "libgone.so.1")
    elf.library(here / "lib/liba.so", needs=["libb.so"], uses=["data:v"], rpath="$ORIGIN")
    elf.library(here / "lib/libb.so")
    explanation(from_error(output_of(program)), "missing-symbol", "v")


def test_a_version_and_a_bad_file(here):
    elf.library(here / "liba.so", defines=["f@@A_1"])
    elf.program(here / "app", needs=["liba.so"], uses=["liba.so:f@A_2"], runpath="$ORIGIN")
    explanation(from_error(output_of("./app", cwd=here), cwd=here), "missing-version", "A_2")
    write(here / "liba.so", "")
    explanation(from_error(output_of("./app", cwd=here), cwd=here), "unusable-library", "liba.so")


@pytest.fixture
def traceback(venv):
    venv.module("frames/__init__.py", "import arrays\n")
    venv.module("arrays/__init__.py", "from . import _umath\n")
    venv.extension("arrays/_umath", needs=["libcblas9.so.3"])
    return venv.imports("frames").stderr


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines()).encode()


SAVED_AS = {
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "big-endian UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "colours in UTF-16": lambda text: re.sub(r"\w+", "\x1b[1m\\g<0>\x1b[0m", text).encode("utf-16-le"),
    "UTF-16 appended to UTF-8": lambda text: b"building\n" * 20 + text.encode("utf-16-le"),
    "a long log in UTF-16": lambda text: ("one more file\n" * 50_000 + text).encode("utf-16"),
    "one zero byte": lambda text: b"a\0b\n" + text.encode(),
    "truncated while it was written": lambda text: bytes(300_000) + text.encode(),
    "a mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "curly quotes": lambda text: re.sub('"(.*?)"', "\u201c\\1\u201d", text).encode(),
    "colours": each_line(lambda line: re.sub(r"\w+", "\x1b[1;35m\\g<0>\x1b[0m", line)),
    "GitHub": each_line(lambda line: "2025-03-04T05:06:07.1234567Z " + line),
    "Docker": each_line(lambda line: "#12 3.456 " + line),
    "pytest": each_line(lambda line: "E   " + line),
    "a narrow terminal": each_line(lambda line: "\n".join(re.findall(".{1,37}", line))),
    "a narrow terminal in CI": each_line(
        lambda line: "\n".join("[05:06:07] " + part for part in re.findall(".{1,60}", line))
    ),
    "an e-mail": each_line(lambda line: textwrap.fill(line, 44)),
    "a progress bar": each_line(lambda line: "Downloading 100%\r" + line),
    "JSON": lambda text: json.dumps({"level": "error", "log": f"starting\n{text}"}).encode(),
    "a list in JSON": lambda text: b"[ERROR] " + json.dumps({"stackTrace": text.splitlines()}).encode(),
    "appended to UTF-16": lambda text: "started\r\n".encode("utf-16") + text.encode(),
    "a long build": lambda text: b"compiling one more file\n" * 50_000 + text.encode() + b"done\n" * 100_000,
}


def test_a_traceback_however_it_was_saved(traceback, here):
    for form, save in SAVED_AS.items():
        report = depscan.scan("--from-error", write(here / "log.txt", save(traceback)))
        assert report.all_findings[0].get("chain") == ["frames", "arrays", "_umath", "libcblas9.so.3"], form
        assert len(report.findings) == 1, form


def test_what_explains_the_message_comes_first(here):
    program = elf.program(here / "app", needs=["libfirst.so", "libsecond.so"])
    report = from_error("libsecond.so: cannot open shared object file: No such file or directory", program)
    explanation(report, "missing-library", "libsecond.so")
    assert [each["name"] for each in report.findings] == ["libsecond.so", "libfirst.so"]


def test_a_message_that_names_no_file(venv):
    venv.extension("alone", needs=["libgone.so.1"])
    log = venv.imports("alone").stderr
    assert "alone" not in log
    explanation(from_error(log, env={"PATH": f"{venv.folder}/bin"}), "missing-library", "libgone.so.1")
    explanation(from_error(log, venv.folder), "missing-library", "libgone.so.1")


def test_a_package_that_words_the_failure_itself(venv):
    code = "import os\nif not os.path.isfile(os.path.dirname(__file__) + '/libown.so'):\n"
    code += "    raise Exception('Oh')"
    venv.module("tool/__init__.py", code)
    explanation(from_error(venv.imports("tool").stderr), "missing-library", "libown.so")
    venv.module("tool/__init__.py", "1 / 0")
    assert "no loader's message" in from_error(venv.imports("tool").stderr).only("unexplained")["message"]


def test_an_import_in_a_script(venv, here):
    venv.extension("alone", needs=["libgone.so.1"])
    log = venv.run(write(here / "main.py", "import os\nimport alone\n")).stderr
    explanation(from_error(log, env={"PATH": f"{venv.folder}/bin"}), "missing-library", "libgone.so.1")


def test_the_log_shows_that_an_option_was_needed(here):
    program = elf.program(here / "app", strings=["libplugin.so"])
    depscan.scan(program).sound()
    explanation(from_error(output_of(program, "libplugin.so"), program), "missing-library", "libplugin.so")


def test_a_fault_that_has_gone_is_not_called_sound(traceback, venv):
    venv.extension("arrays/_umath")
    report = from_error(traceback)
    assert "No finding explains" in report.only("unexplained")["message"]
    jsonschema.validate(report.document, json.loads((PROJECT / "docs/report.schema.json").read_text()))
    for form in ("tree", "github", "sarif", "html", "dot", "list"):
        done = depscan.run("--from-error", "-", "--format", form, input=traceback.encode())
        assert done.returncode == 1 and "will load" not in done.stdout


def test_cythons_sources_do_not_make_a_log_foreign(traceback, venv):
    venv.extension("arrays/_umath")
    frame = '  File "arrays/_umath.pyx", line 1, in init arrays._umath\nImportError'
    message = from_error(traceback.replace("ImportError", frame)).only("unexplained")["message"]
    assert "what was scanned does not have that fault" in message


def test_another_fault_is_no_explanation(traceback, venv):
    venv.extension("arrays/_umath", needs=["libother.so.1"])
    first = from_error(traceback).findings[0]
    assert (first["code"], first["name"]) == ("unexplained", "libcblas9.so.3")


def test_files_that_are_on_another_machine(traceback, venv):
    finding = from_error(traceback.replace(str(venv.folder), "/srv/elsewhere")).only("unexplained")
    assert "not on this machine" in finding["message"]
    assert finding["fixes"][0]["command"] == "depscan --import frames"


def test_a_log_without_a_known_message(here):
    done = depscan.run("--from-error", write(here / "log", "make: *** [all] Error 127\nline 126 of 193\n"))
    assert done.returncode == 2 and "no message" in done.stderr
    depscan.scan("--from-error", here / "log", "/bin/true").only("unexplained")


@pytest.mark.parametrize(
    "message",
    [
        "OSError: [WinError 126] Das angegebene Modul wurde nicht gefunden. "
        'Error loading "{}" or one of its dependencies.',
        "Error: The specified module could not be found.\r\n\\\\?\\{}\r\n    at Module._extensions..node",
        "java.lang.UnsatisfiedLinkError: {}: Can't find dependent libraries",
        "System.DllNotFoundException: Impossible de charger la DLL '{}': introuvable. (0x8007007E)",
        'LoadLibrary failed with error 126 "" when trying to load "{}"',
    ],
)
def test_messages_of_windows(here, message):
    pe.build(here / "c/Windows/System32/kernel32.dll")
    pe.build(here / "c/My App/native.dll", imports={"gone.dll": ["f"]})
    report = from_error(message.format(r"C:\My App\native.dll"), "--root", here / "c")
    explanation(report, "missing-library", "gone.dll")


@pytest.mark.whole
def test_wines_own_message(here, wine_prefix):
    program = pe.build(here / "app.exe", imports={"gone.dll": ["f"]})
    log = wine.run(program, env={"WINEDEBUG": "-all,err+module"}).stderr.decode()
    explanation(from_error(log, "--root", wine_prefix), "missing-library", "gone.dll")


@pytest.mark.portable
@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("126", "one that it needs"),
        ("127", "lacks a function"),
        ("193", "another processor"),
        ("1114", "start-up code"),
        ("14001", "side-by-side"),
        ("0xc000007b", "another processor"),
        ("0xC0000135", "one that it needs"),
        ("-1073741511", "lacks a function"),
        ("exit code 3221225781", "one that it needs"),
        ("WinError 1114", "start-up code"),
        ("libGL.so.1: cannot open shared object file", "no file of that name"),
        ("CUDA driver version is insufficient for CUDA runtime version", "NVIDIA driver"),
        ("shadowed", "found before"),
    ],
)
def test_explain(words, meaning):
    done = depscan.run("explain", *words.split())
    assert done.returncode == 0 and meaning in done.stdout
    assert "usual causes" in done.stdout and "next step" in done.stdout


def test_explain_has_advice_on_every_code_and_cause():
    finding = json.loads((PROJECT / "docs/report.schema.json").read_text())["$defs"]["finding"]["properties"]
    for word in finding["code"]["enum"] + finding["cause"]["enum"]:
        assert re.search(r"usual causes +\S.*\n +next step +\S", depscan.run("explain", word).stdout), word


def test_a_long_line_does_not_swallow_the_next_message(here):
    program = elf.program(here / "app", needs=["libf.so"])
    absent = "cannot open shared object file: No such file or directory"
    log = f"./app: error while loading shared libraries: libf.so: {absent}\n"
    log += f"ImportError: libzzz.so.3: {absent}\n"
    findings = depscan.scan("--from-error", write(here / "log", log), program).findings
    assert [(each["code"], each["name"]) for each in findings] == [
        ("missing-library", "libf.so"),
        ("unexplained", "libzzz.so.3"),
    ]


@pytest.mark.parametrize(
    "words, code",
    [
        ("undefined symbol", "missing-symbol"),
        ("GLIBC_2.34", "missing-version"),
        ("Library not loaded", "missing-library"),
        ("No module named", "missing-module"),
    ],
)
def test_explain_knows_catchwords(words, code):
    assert depscan.run("explain", *words.split()).stdout.startswith(code)


def test_an_archive_is_not_taken_for_a_log(here):
    message = "./app: error while loading shared libraries: libgone.so: cannot open shared object file\n"
    archive = archives.tar_of(here / "logs.tar", {"log": message})
    assert "--from-error" not in depscan.run(archive).stderr
    done = depscan.run("--from-error", archive)
    assert done.returncode == 2 and "not a log" in done.stderr
    assert "libgone.so" in depscan.run("--from-error", write(here / "log", f"MZ\n{message}")).stdout

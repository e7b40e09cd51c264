import pytest

pytest.register_assert_rewrite("support", "oracle")

from support import depscan, wine  # noqa: E402


@pytest.fixture
def here(tmp_path):
    """An empty folder, deep enough that looking around it finds no other test's files."""
    folder = tmp_path / "case/of/test"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture(scope="session")
def wine_prefix():
    with wine.server() as prefix:
        yield prefix


@pytest.fixture(scope="session", autouse=True)
def _wine_for_depscan_exe(request):
    if depscan.UNDER_WINE:
        request.getfixturevalue("wine_prefix")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    _fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _fail_if_skipped((yield).get_result())


def _fail_if_skipped(report):
    """A test that does not run must not look like one that passed."""
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"skipped, which counts as a failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)

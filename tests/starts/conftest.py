import pytest

from support.pythons import Venv


@pytest.fixture
def venv(here):
    return Venv(here / "venv")

"""DSH's own page in Chromium, with the pill in it."""

import sys

import pytest

from tests.support.browser import CHROMIUM
from tests.support.page import running_page_rig


@pytest.fixture(scope="session", autouse=True)
def _needs_chromium():
    if CHROMIUM is None and sys.platform != "linux":
        pytest.skip("needs chromium or google-chrome on PATH")


@pytest.fixture(scope="module")
def _module_page_rig(tmp_path_factory):
    with running_page_rig(tmp_path_factory.mktemp("page")) as rig:
        yield rig


@pytest.fixture
def rig(_module_page_rig):
    """One DSH and one browser for the whole module, with a threshold of 40%."""
    _module_page_rig.forget_settings()
    _module_page_rig.write_policy(threshold={"percent": 40})
    yield _module_page_rig
    _module_page_rig.close_tabs()

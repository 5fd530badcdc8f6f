"""DSH's own page in Chromium, with the pill in it."""

import pytest

from tests.support.browser import MAY_SKIP
from tests.support.page import running_page_rig
from tests.support.rig import plugin_row


@pytest.fixture(scope="session", autouse=True)
def _needs_chromium():
    if MAY_SKIP:
        pytest.skip("needs google-chrome or chromium on PATH")


@pytest.fixture(scope="session")
def _page_rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with running_page_rig(folder, patches=[plugin_row(folder, "guest")]) as rig:
        yield rig


@pytest.fixture
def rig(_page_rig):
    """One DSH and one browser for all of the page's tests, with a threshold of 40%."""
    _page_rig.forget_settings()
    _page_rig.write_policy(threshold={"percent": 40})
    yield _page_rig
    _page_rig.close_tabs()

"""The app's windows, pressed and read inside the test's process, against the real DSH."""

import pytest

from tests.support.app import running_app, until
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture(autouse=True)
def _no_crash_is_logged(qapp, caplog):
    qapp.setQuitOnLastWindowClosed(False)
    yield
    assert [each.getMessage() for each in caplog.get_records("call") if each.levelname == "ERROR"] == []


@pytest.fixture
def app(rig):
    with running_app(rig.home) as app:
        until(lambda: app.snapshot.connection == "connected", "the connection")
        yield app

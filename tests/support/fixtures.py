"""Fixtures around the real DSH, for the conftest of each folder that needs it."""

import pytest

from tests.support.rig import running_rig

__all__ = ["_module_rig", "own_rig", "rig"]


@pytest.fixture(scope="module")
def _module_rig(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh")) as rig:
        yield rig


@pytest.fixture
def rig(_module_rig):
    """One DSH for the whole module, with default settings."""
    _module_rig.forget_settings()
    return _module_rig


@pytest.fixture
def own_rig(tmp_path):
    """A DSH that the test may stop, freeze or count the sessions of."""
    with running_rig(tmp_path) as rig:
        yield rig

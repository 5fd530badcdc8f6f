"""Replacing and removing the bridge in a running DSH."""

import uuid

import pytest

from tests.support.rig import install_older_bridge
from tray.demo.harness import wait_for
from tray.dsh import installer


def upgrade_bridge(rig):
    """DSH reloads a bridge whose code differs, whichever is the newer."""
    token = rig.address()["token"]
    with pytest.MonkeyPatch.context() as patch:
        install_older_bridge(rig.home, patch, f"release {uuid.uuid4().hex}")
    wait_for(lambda: (rig.address() or {}).get("token") not in (None, token), "the new bridge")


def remove_bridge(rig):
    installer.disconnect(rig.home)
    wait_for(lambda: rig.address() is None, "the bridge to unload")


def reconnect(rig):
    installer.connect(rig.home)
    wait_for(rig.address, "the bridge to listen")

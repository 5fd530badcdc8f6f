"""Replacing and removing the bridge in a running DSH."""

import uuid

import pytest

from tray.demo.harness import wait_for
from tray.dsh import installer


def upgrade_bridge(rig):
    """DSH reloads a bridge whose name differs. This name starts with our hash, so the command line still uses it."""
    token, name = rig.address()["token"], installer.bridge_hash() + uuid.uuid4().hex[:8]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(installer, "bridge_hash", lambda: name)
        installer.connect(rig.home)
    wait_for(lambda: (rig.address() or {}).get("token") not in (None, token), "the new bridge")


def remove_bridge(rig):
    installer.disconnect(rig.home)
    wait_for(lambda: rig.address() is None, "the bridge to unload")


def reconnect(rig):
    installer.connect(rig.home)
    wait_for(rig.address, "the bridge to listen")

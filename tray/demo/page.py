"""Readies DSH's page for a first visit."""

import json
from pathlib import Path
from typing import Any

from tray.demo.harness import Harness

_WELCOME_NOTICE = "2026-09-28.1"
_START_PLUGIN = """\
export function apply(ctx, { text }) {
  ctx.on('webserver/index-inject', (rows) => void rows.push({ kind: 'script', placement: 'head', text }))
}
"""


def start_script(session_id: str) -> str:
    """JavaScript after which the page opens on that session, as if it remembered it."""
    return f"localStorage.setItem('dsh.sessions.current', {json.dumps(json.dumps({'sessionId': session_id}))})"


def start_row(folder: Path, session_id: str) -> dict[str, Any]:
    """A patch row that has every visit open on that session. A first visit would make a blank one."""
    plugin = folder / "start-session.mjs"
    plugin.write_text(_START_PLUGIN, encoding="utf-8")
    return {"insert": [{"id": "start-session", "name": str(plugin), "config": {"text": start_script(session_id)}}]}


def prepare_page(harness: Harness, title: str) -> str:
    """Skips DSH's welcome notice, and lists the harness's folder in the sidebar. Returns the id of that workspace."""
    harness.load_workspaces()
    harness.call("settings/update", ns="ui-settings-general", patch={"welcomeNoticeVersion": _WELCOME_NOTICE})
    created = harness.call("workspace/create", request={"path": str(harness.workspace)})
    workspace_id: str = created["workspace"]["workspaceId"]
    harness.call("workspace/rename", request={"workspaceId": workspace_id, "title": title})
    return workspace_id


def new_listed_session(harness: Harness, workspace_id: str, title: str, model: str, session_id: str = "") -> str:
    """A session that the sidebar shows under that workspace. DSH chooses its id unless one is given."""
    request = {"workspaceId": workspace_id, "agentPreset": "standard"}
    created = harness.call("session/create", request=request | ({"sessionId": session_id} if session_id else {}))
    created_id: str = created["sessionId"]
    harness.rename(created_id, title)
    harness.select_model(created_id, model)
    return created_id

"""Readies DSH's page for a first visit."""

from tray.demo.harness import Harness

_WELCOME_NOTICE = "2026-09-28.1"


def prepare_page(harness: Harness, title: str) -> str:
    """Skips DSH's welcome notice, and lists the harness's folder in the sidebar. Returns the id of that workspace."""
    harness.load_workspaces()
    harness.call("settings/update", ns="ui-settings-general", patch={"welcomeNoticeVersion": _WELCOME_NOTICE})
    created = harness.call("workspace/create", request={"path": str(harness.workspace)})
    workspace_id: str = created["workspace"]["workspaceId"]
    harness.call("workspace/rename", request={"workspaceId": workspace_id, "title": title})
    return workspace_id


def new_listed_session(harness: Harness, workspace_id: str, title: str, model: str) -> str:
    """A session that the sidebar shows under that workspace."""
    request = {"workspaceId": workspace_id, "agentPreset": "standard"}
    session_id: str = harness.call("session/create", request=request)["sessionId"]
    harness.rename(session_id, title)
    harness.select_model(session_id, model)
    return session_id

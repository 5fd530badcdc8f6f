"""The card that stands in for the session and its usage: what is wrong, and what to do."""

from dataclasses import dataclass

from tray.i18n import Message, message
from tray.labels.intents import Action, Intent
from tray.state import Connection, Snapshot
from tray.text import one_line


@dataclass(frozen=True)
class StateCard:
    heading: str
    body: str
    path: str = ""
    choose: Action | None = None
    connect: Action | None = None
    upgrade: Action | None = None
    offers_autostart: bool = False
    offers_threshold: bool = False


def why_unsupported(snapshot: Snapshot, pid: int | None = None) -> Message:
    """Which DSH this is, and what to do. With no pid, it is about the first one that cannot be used."""
    peers = (peer for peer in snapshot.peers if (peer.pid == pid if pid else not peer.usable))
    process = next((peer.process for peer in peers if peer.process), None)
    if process is None:
        return message("hint.unsupported")
    version = one_line(process.dsh_version)
    dsh = message("unsupported.version", version=version) if version else message("unsupported.no_version")
    return message("unsupported.engine" if process.engine_check == "failed" else "unsupported.services", dsh=dsh)


def card_of(snapshot: Snapshot) -> StateCard:
    """For when there is no session to show."""
    t, connection, path = snapshot.translator, snapshot.connection, snapshot.home.path
    choose = Action(t("action.choose_home"), Intent.CHOOSE_HOME)
    if connection == Connection.CONNECTED:
        return StateCard(t("state.no_session"), t("hint.no_session"))
    if connection == Connection.NOT_CONNECTED:
        return StateCard(
            t("first_run.heading"),
            t("first_run.body"),
            str(path),
            choose,
            Action(t("action.connect"), Intent.CONNECT),
            offers_autostart=snapshot.autostart is not None,
            offers_threshold=snapshot.policy.threshold is None,
        )
    if connection == Connection.NOT_FOUND:
        return StateCard(t("state.not_found"), t("hint.not_found.app"), str(path), choose)
    if connection == Connection.OTHER_BRIDGE:
        return StateCard(
            t("state.other_bridge"), t("hint.other_bridge"), upgrade=Action(t("action.upgrade"), Intent.UPGRADE)
        )
    if connection == Connection.UNSUPPORTED:
        return StateCard(t("state.unsupported"), t(why_unsupported(snapshot)))
    return StateCard(t(f"state.{connection}"), t(f"hint.{connection}", path=path))

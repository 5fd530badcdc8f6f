"""Notes that offer something, and go once they are answered."""

from tray.labels.effects import would_compact
from tray.labels.intents import Action, Intent
from tray.labels.notes import Note
from tray.labels.sessions import value_of
from tray.settings.policy import Target
from tray.settings.thresholds import RECOMMENDED
from tray.state import Connection, Snapshot


def import_offer(snapshot: Snapshot) -> Note | None:
    t = snapshot.translator
    if not snapshot.importable or snapshot.preferences.import_offered:
        return None
    actions = Action(t("action.import"), Intent.IMPORT), Action(t("action.not_now"), Intent.DECLINE_IMPORT)
    return Note(t("import.offer", plugins=t("separator").join(snapshot.importable)), "plain", actions)


def threshold_offer(snapshot: Snapshot) -> Note | None:
    """For those who connected without being asked."""
    t, value = snapshot.translator, value_of(RECOMMENDED)
    is_open = snapshot.policy.threshold is None and not snapshot.preferences.threshold_offered
    if not is_open or not snapshot.installed or snapshot.demo_url is not None:
        return None
    compacts = [each for each in snapshot.sessions if not each.archived and would_compact(each, RECOMMENDED, Target())]
    warning = t("first_run.larger_sessions", count=len(compacts)) if compacts else ""
    actions = (
        Action(t("first_run.recommended", value=value), Intent.ANSWER_THRESHOLD_OFFER, True),
        Action(t("first_run.own"), Intent.ANSWER_THRESHOLD_OFFER, False),
    )
    return Note(t("offer.threshold", value=value, warning=warning).strip(), "plain", actions)


def page_pill_offer(snapshot: Snapshot) -> Note | None:
    """For those who connected without being asked."""
    t, preferences = snapshot.translator, snapshot.preferences
    answered = preferences.page_pill or preferences.page_pill_offered
    if answered or snapshot.connection != Connection.CONNECTED or snapshot.demo_url is not None:
        return None
    actions = (
        Action(t("action.add"), Intent.SET_PAGE_PILL, True),
        Action(t("action.no_thanks"), Intent.SET_PAGE_PILL, False),
    )
    return Note(t("offer.page_pill", disclosure=t("offer.page_pill.disclosure")), "plain", actions)


def demo_offer(snapshot: Snapshot) -> Note | None:
    t = snapshot.translator
    link = (Action(t("action.open_demo"), Intent.OPEN_DEMO),) if snapshot.demo_url else ()
    return None if snapshot.demo_url is None else Note(t("demo.note"), "plain", link)

"""What a button, link or menu row asks for."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from tray.settings.policy import Target
from tray.settings.thresholds import Change


class Intent(Enum):
    OPEN = auto()
    HISTORY = auto()  # carries a page's name, or None
    SETTINGS = auto()  # carries a page's name, or None
    OPEN_DEMO = auto()
    QUIT = auto()

    CONNECT = auto()  # carries a ConnectRequest
    ANSWER_THRESHOLD_OFFER = auto()  # carries whether the recommended threshold is wanted
    UPGRADE = auto()
    SET_PAGE_PILL = auto()
    DISCONNECT = auto()
    CHOOSE_HOME = auto()
    USE_HOME = auto()
    IMPORT = auto()
    DECLINE_IMPORT = auto()
    RESTORE_RECOMMENDED = auto()  # carries the keys of the settings, or None for all

    PIN_SESSION = auto()
    CHOOSE_SCOPE = auto()
    PREVIEW = auto()
    SET_THRESHOLD = auto()  # for the scope that the controls show
    CHANGE_THRESHOLD = auto()  # carries a ThresholdChange
    CLEAR_OVERRIDE = auto()
    CLEAR_SETTING = auto()  # carries a key and a Target
    KEEP_WITH_PROVIDER = auto()  # carries a session's id
    COMPACT = auto()  # carries a CompactRequest
    CANCEL_COMPACTION = auto()
    UNDO = auto()
    DRAFT = auto()  # carries a session's id
    DRAFT_STEP = auto()  # carries a DraftStep, for the draft window that it comes from
    EDIT_NOTES = auto()  # carries a NotesRequest
    CORRECT_SUMMARY = auto()  # carries a session's id
    HAND_OFF = auto()  # carries a session's id
    PUT_AWAY_LAST_STEP = auto()  # carries a session's id
    TAKE_BACK = auto()  # carries a session's id
    KEEP_NOTES = auto()  # carries a session's id and its notes
    KEEP_PROJECT_NOTES = auto()  # carries a project's folder and its notes

    READ_AUTOSTART = auto()
    SET_AUTOSTART = auto()
    MOVE_PILL = auto()
    SNOOZE = auto()
    TEST_NOTIFICATION = auto()


class ConnectRequest(NamedTuple):
    page_pill: bool
    recommended: bool | None
    """Whether the recommended threshold is wanted. None where the home has a threshold, and was not asked."""


class ThresholdChange(NamedTuple):
    change: Change
    target: Target


class CompactRequest(NamedTuple):
    session_id: str
    model: bool = True


class DraftStep(Enum):
    SAVE = auto()
    OVERWRITE = auto()
    TAKE_LATEST = auto()
    REWRITE = auto()
    BRING_BACK = auto()
    DISCARD = auto()
    USE = auto()
    CORRECT = auto()
    CANCEL = auto()


class NotesRequest(NamedTuple):
    session_id: str
    title: str
    addition: str = ""
    """Text to put after the notes, for the user to save."""


@dataclass(frozen=True)
class Action:
    label: str
    intent: Intent | None = None
    """None for one that is shown disabled."""
    value: object = None
    checked: bool | None = None

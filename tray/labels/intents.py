"""What a button, link or menu row asks for."""

from dataclasses import dataclass
from enum import Enum, auto


class Intent(Enum):
    OPEN = auto()
    HISTORY = auto()  # carries a page's name, or None
    SETTINGS = auto()  # carries a page's name, or None
    OPEN_DEMO = auto()
    QUIT = auto()

    CONNECT = auto()
    DISCONNECT = auto()
    CHOOSE_HOME = auto()
    USE_HOME = auto()
    IMPORT = auto()
    DECLINE_IMPORT = auto()
    RESET = auto()

    PIN_SESSION = auto()
    CHOOSE_SCOPE = auto()
    PREVIEW = auto()
    SET_THRESHOLD = auto()  # for the scope that the controls show
    SET_APPLIED_THRESHOLD = auto()  # for the scope that rules the current session
    CLEAR_OVERRIDE = auto()
    COMPACT = auto()
    CANCEL_COMPACTION = auto()
    UNDO = auto()

    READ_AUTOSTART = auto()
    SET_AUTOSTART = auto()
    MOVE_PILL = auto()
    SNOOZE = auto()
    TEST_NOTIFICATION = auto()


@dataclass(frozen=True)
class Action:
    label: str
    intent: Intent | None = None
    """None for one that is shown disabled."""
    value: object = None
    checked: bool | None = None

"""What a button, link or menu row asks for."""

from dataclasses import dataclass
from enum import Enum, auto


class Intent(Enum):
    OPEN = auto()
    CONNECT = auto()
    CHOOSE_HOME = auto()
    IMPORT = auto()
    DECLINE_IMPORT = auto()
    SET_THRESHOLD = auto()
    """Carries a `Change`, for the scope that the controls show."""
    SET_APPLIED_THRESHOLD = auto()
    """Carries a `Change`, for the scope that rules the current session."""
    CLEAR_OVERRIDE = auto()
    CHOOSE_SCOPE = auto()
    PICK_SESSION = auto()
    COMPACT = auto()
    CANCEL_COMPACTION = auto()
    VIEW_RESULT = auto()
    UNDO = auto()
    HISTORY = auto()
    SETTINGS = auto()
    SUMMARISER_SETTINGS = auto()
    OPEN_DEMO = auto()
    QUIT = auto()


@dataclass(frozen=True)
class Action:
    label: str
    intent: Intent | None = None
    """None for one that is shown disabled."""
    value: object = None
    checked: bool | None = None

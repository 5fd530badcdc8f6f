"""The rotating log. It takes ids, numbers and code locations, and never a title, token or checkpoint."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

log = logging.getLogger("tray")
log.addHandler(logging.NullHandler())


def start_logging(folder: Path) -> None:
    # Libraries are kept off stderr and out of the file: desktop-notifier logs whole notifications, titles included.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.raiseExceptions = False
    with suppress(OSError):  # a read-only disk costs the log, not the app
        folder.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(folder / "app.log", maxBytes=256 * 1024, backupCount=2, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)


@contextmanager
def isolated() -> Iterator[None]:
    """For a call to a listener, whose failure must not reach the caller or the other listeners."""
    try:
        yield
    except Exception as error:
        log_crash(error)


def log_crash(error: BaseException) -> None:
    """Logs where an error arose, but not its message, which may quote a session."""
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))

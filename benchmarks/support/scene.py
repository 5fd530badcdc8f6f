"""The set-up that most benchmarks start from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support.dsh import Dsh, running_dsh
from benchmarks.support.process import wait_until_quiet
from benchmarks.support.trays import Panel, private_desktop


@contextmanager
def one_session(scratch: Path) -> Iterator[tuple[Dsh, str, Panel]]:
    """A connected DSH with one idle session of about 160K tokens in a 1M window, its id, and a desktop."""
    with running_dsh(scratch / "dsh") as dsh, private_desktop(scratch / "desktop") as panel:
        session_id = dsh.session(150_000, title="重构登录模块")
        wait_until_quiet(dsh.pid)
        yield dsh, session_id, panel

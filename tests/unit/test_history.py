"""The history's files, and the words of the History window."""

import json

import msgspec
import pytest

from tests.support.cli import Cli
from tests.support.facts import NOW, a_compaction, a_session, a_snapshot
from tray.bridge import history
from tray.bridge.recall import Hit, StoredSession
from tray.i18n import Translator
from tray.labels.history import entry_card, facts_of
from tray.labels.recall import hit_card, terms_in
from tray.labels.session_names import SessionNames

EN = Translator("en")


def lines(*end_seqs):
    return b"".join(msgspec.json.encode(a_compaction(end_seq=each)) + b"\n" for each in end_seqs)


def test_an_oversized_file_that_has_rotated_gives_its_newest_records(home):
    home.folder.mkdir(parents=True, exist_ok=True)
    (home.folder / "history.old.jsonl").write_bytes(b"x" * 9 * 2**20 + b"\n" + lines(1, 2))
    (home.folder / "history.jsonl").write_bytes(lines(3))
    assert [each["end_seq"] for each in json.loads(Cli(home)("history", "--json").stdout)] == [1, 2, 3]


def test_a_file_is_read_again_only_when_it_has_changed(home):
    home.folder.mkdir(parents=True, exist_ok=True)
    file = home.folder / "history.jsonl"
    file.write_bytes(lines(1))
    assert history.read_history(home)[0] is history.read_history(home)[0]
    file.write_bytes(lines(1, 2))
    assert [each.end_seq for each in history.read_history(home)] == [1, 2]


def test_rebuilt_sizes_are_marked_and_no_fact_is_in_nodes_or_milliseconds():
    record = a_compaction(estimated=True, summarised_tokens=31_000, summarised_nodes=118, waited_ms=412)
    assert entry_card(SessionNames(a_snapshot(), {}), record).beside_body.startswith("≈402K")
    assert facts_of(EN, record) == "Automatic · ≈31K tokens replaced · by deepseek-flash · waited under a second"


def test_sessions_with_one_title_differ_by_project_or_else_by_id():
    title, folders = "Fix flaky tests", {"session-a": "/code/app", "session-b": "/code/app", "session-c": "/code/web"}
    stored = {each: StoredSession(each, title, folder) for each, folder in folders.items()}
    names = SessionNames(a_snapshot(a_session(id="session-a", title=title, cwd="/code/app")), stored)
    assert list(names.options([*stored, "session-d"]).values()) == [
        f"{title} · app · a",
        f"{title} · app · b",
        f"{title} · web",
        "Session d",
    ]


@pytest.mark.parametrize(
    ("query", "terms"),
    [("A.*b (c", ["a.*b (c"]), ("missing RETRY", ["retry"]), ("连接超时", ["超时", "连接"]), ("  ", [])],
)
def test_what_is_marked_in_a_message(query, terms):
    assert terms_in("retry a.*b (c 连接已经超时", query) == terms


def test_a_hits_card_starts_near_the_match():
    hit = Hit(id=1, role="tool", at=NOW, excerpt="padding\n" * 50 + "the needle")
    assert hit_card(EN, hit, "needle").body.index("needle") < 30


@pytest.mark.parametrize("arguments", [(), ("x", "--id", 1), ("x", "--send"), ("--send",), ("--id", "-1"), (" ",)])
def test_recall_refuses_bad_arguments_before_it_asks_for_dsh(home, arguments):
    assert Cli(home)("recall", *arguments, status=2).stderr

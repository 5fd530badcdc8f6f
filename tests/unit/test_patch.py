from pathlib import Path

import pytest
from hypothesis import given

from tests.support.patch_files import patch_files
from tray.dsh.patch import installed_hashes, with_bridge, without_bridge
from tray.problems import Problem

PATH = Path("cordis.patch.yml")
ROW = b"- id: mine\n  disabled: true\n"


@given(patch_files())
def test_connect_then_disconnect_is_the_identity(original):
    connected = with_bridge(PATH, original, "aa11")
    upgraded = with_bridge(PATH, connected, "bb22")
    assert [installed_hashes(PATH, each)[0] for each in (original, connected, upgraded)] == [None, "aa11", "bb22"]
    assert upgraded == connected.replace(b"aa11", b"bb22")
    assert without_bridge(PATH, upgraded) == original
    if b"\r\n" in original:
        assert b"\n" not in connected.replace(b"\r\n", b"")


@given(patch_files())
def test_the_pill_comes_and_goes_without_a_trace(original):
    connected = with_bridge(PATH, original, "aa11")
    with_pill = with_bridge(PATH, connected, "aa11", "cc33")
    assert installed_hashes(PATH, with_pill) == ("aa11", "cc33")
    assert with_bridge(PATH, with_pill, "aa11") == connected
    assert without_bridge(PATH, with_pill) == original


def test_the_pills_row_is_one_that_the_first_release_removes():
    """That release takes the first such id for the bridge's, and removes each row of this form with the block."""
    assert with_bridge(PATH, ROW, "aa11", "cc33").decode().splitlines()[2:] == [
        "# >>> DSH Compact Tray",
        "- insert:",
        "    - id: compact-tray-aa11",
        "      name: ./compact-tray/bridge-aa11/index.mjs",
        "- insert:",
        "    - id: compact-tray-cc33",
        "      name: ./compact-tray/bridge-page-cc33/index.mjs",
        "# <<< DSH Compact Tray",
    ]


def test_a_missing_file_is_missing_again():
    assert without_bridge(PATH, with_bridge(PATH, None, "aa11")) is None


@pytest.mark.parametrize("original", [b"", b"# only a comment", b"# only a comment\n", b"---\n"])
def test_a_file_that_stops_dsh_is_not_restored_to_that_state(original):
    restored = without_bridge(PATH, with_bridge(PATH, original, "aa11"))
    assert restored.split() == [*original.split(), b"[]"]


@pytest.mark.parametrize(
    ("original", "left"),
    [(None, ROW), (b"[]\n", ROW), (b"- id: a", b"- id: a\n" + ROW), (b"# top\n[]", b"# top\n" + ROW)],
)
def test_rows_added_while_connected_stay(original, left):
    assert without_bridge(PATH, with_bridge(PATH, original, "aa11") + ROW) == left


def test_a_comment_added_to_a_created_file_stays_with_a_list():
    assert without_bridge(PATH, b"# mine\n" + with_bridge(PATH, None, "aa11")) == b"# mine\n[]\n"


def test_a_row_written_inside_the_block_stays():
    connected = with_bridge(PATH, None, "aa11").replace(b"# <<<", ROW + b"# <<<")
    assert without_bridge(PATH, connected) == ROW


def test_the_row_is_found_after_a_tool_dropped_the_comments():
    lines = with_bridge(PATH, ROW, "aa11").splitlines(keepends=True)
    assert without_bridge(PATH, b"".join(line for line in lines if not line.startswith(b"#")) + ROW) == ROW + ROW


def test_a_plugin_added_to_our_insert_list_is_not_lost_or_doubled():
    theirs = b"    - id: theirs\n      name: ./theirs.mjs\n"
    connected = with_bridge(PATH, None, "aa11").replace(b"# <<<", theirs + b"# <<<")
    for edit in (lambda: without_bridge(PATH, connected), lambda: with_bridge(PATH, connected, "bb22")):
        with pytest.raises(Problem, match="row of its own"):
            edit()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"- id: [unclosed\n", "not valid YAML at line 2"),
        (b"[]\n- id: a\n", "not valid YAML at line 2"),
        (b"id: a\n", "must be a YAML list"),
        (b"- just text\n", "line 1 .* not a mapping"),
        (b"- id: a\n---\n- id: b\n", "several YAML documents"),
        ("- id: a\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(Problem, match=cause):
        with_bridge(PATH, content, "aa11")

"""The pill's words, from Node: the figures are those that the tray shows."""

import json
import random
import re
import subprocess

import pytest

from resources import PAGE
from tray.dsh.bundles import pill_files
from tray.labels.numbers import short_count

MODULES = ("labels", "words", "compaction-labels", "threshold-labels", "page-labels")


def mapped(function, values, language="en"):
    """Applies a JavaScript function, which may use `labels`, `t` and `viewOf`, to each value."""
    script = f"""
        import {{ json }} from 'node:stream/consumers'
        const files = {json.dumps([(PAGE / f"{name}.mjs").as_uri() for name in MODULES])}
        const labels = Object.assign({{}}, ...(await Promise.all(files.map((file) => import(file)))))
        const {{ sentences, language, values }} = await json(process.stdin)
        const t = labels.translator(sentences, language)
        const reader = {{ t, now: 0 }}
        const viewOf = (report) => labels.viewOf(reader, {{ report, notes: {{}} }})
        console.log(JSON.stringify(values.map({function})))
    """
    given = {"sentences": json.loads(pill_files()["sentences.json"]), "language": language, "values": values}
    command = ["node", "--input-type=module", "--eval", script]
    return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))


def test_counts_are_rounded_as_in_the_tray():
    seeded = random.Random(1)
    counts = [0, 999, 1000, 9949, 9950, 999_499, 999_500, *range(1050, 12_000, 50), *range(995_000, 1_200_000, 500)]
    counts += [seeded.randrange(3_000_000) for _ in range(500)]
    assert mapped("labels.shortCount", counts) == [short_count(count) for count in counts]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_pill_takes_along_every_sentence_that_it_names(language):
    source = "".join(file.read_text(encoding="utf-8") for file in PAGE.glob("*.mjs"))
    named = set(re.findall(r"'([a-z_]+(?:\.[a-z_A-Z]+)+)'", source)) - {"package.json", "sentences.json"}
    assert len(named) > 100
    assert named - json.loads(pill_files()["sentences.json"])[language].keys() == set()


def test_the_look_and_status_of_each_condition():
    cases = [
        ({"condition": "normal"}, ["normal", ""]),
        ({"condition": "due", "near": True}, ["near", ""]),
        ({"condition": "ready", "near": True}, ["ready", "Summary ready"]),
        ({"condition": "compacting", "queued": True}, ["compacting", "Compacting…"]),
        ({"condition": "off", "blocked_by": "off"}, ["off", ""]),
        ({"condition": "blocked", "blocked_by": "foreign_engine"}, ["trouble", "Not in force"]),
        ({"condition": "paused"}, ["trouble", "Paused"]),
        ({"condition": "normal", "state": "idle", "refused_turns": 1}, ["normal", ""]),
    ]
    views = mapped("viewOf", [case for case, _ in cases])
    assert [[view["look"], view["status"]] for view in views] == [wanted for _, wanted in cases]


def test_a_focus_and_the_outline_are_offered_only_where_the_bridge_drives_the_compaction():
    reports = [{"failure": {"kind": "SERVER"}, "driven": driven} for driven in (True, False)]
    offered = [("focus" in view["buttons"], "offer" in view["notes"][0]) for view in mapped("viewOf", reports)]
    assert offered == [(True, True), (False, False)]


def test_estimates_are_marked():
    last = {"ok": True, "at": "1970-01-01", "before_tokens": 90_000, "after_tokens": 36_000, "estimated": True}
    [view] = mapped("viewOf", [{"used_tokens": 36_000, "estimated": True, "trigger_tokens": 200_000, "last": last}])
    assert [figure["value"] for figure in view["figures"]] == ["≈36,000", "200,000", "—"]
    assert view["result"] == "Compacted just now: ≈90K → 36K"


def test_a_pause_names_what_would_help():
    groups = [{"kind": "mcp", "name": "github", "tokens": 120_000}, {"kind": "system", "name": None, "tokens": 1400}]
    reports = [{"condition": "paused"}, {"condition": "paused", "fixed_part": {"tokens": 135_000, "groups": groups}}]
    [plain], [fixed] = mapped("(each) => viewOf(each).notes.map((note) => note.text)", reports)
    assert "A higher threshold helps." in plain
    assert re.search(r"≈135K that no compaction can free.*github.* ≈120K · \w.* ≈1.4K", fixed), fixed


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_answer_that_leaves_no_record_has_its_own_words(language):
    def refusals(*reasons):
        return [{"status": "refused", "reason": reason, "id": 7} for reason in reasons]

    outcomes = [{"status": "busy"}, {"code": "invalid", "error": "too long"}]
    outcomes += [{"status": "nothing", "reason": why} for why in ("just_compacted", "too_small", "unseen")]
    replies = [{"status": why, "error": "x"} for why in ("broken", "read_only", "locked", "full", "unwritable")]
    sentences = mapped("(each) => labels.noticeOf(each).words(t)", outcomes, language)
    sentences += mapped("(each) => labels.refusalOf(t, each)", replies, language)
    sentences += mapped("(each) => labels.putAwayNoticeOf(each).words(t)", refusals("unknown", "no_results"), language)
    sentences += mapped("(each) => labels.handoffNoticeOf(each).words(t)", refusals("empty", "subagent"), language)
    assert len(set(filter(None, sentences))) == len(outcomes) + len(replies) + 4
    assert "too long" in sentences[1]
    assert not re.search("undefined|no_results", "".join(sentences))

"""The pill's words, from Node: the figures are those that the tray shows."""

import json
import random
import subprocess

import pytest

from resources import PAGE
from tray.dsh.bundles import pill_files
from tray.i18n import Translator
from tray.labels.numbers import short_count
from tray.labels.sessions import NEAR_SHARE, heading_of
from tray.settings.policy import Threshold

MODULES = ("labels", "words", "compaction-labels", "threshold-labels")


def mapped(function, values, language="en"):
    """Applies a JavaScript function, which may use `labels`, `t` and `reader`, to each value."""
    script = f"""
        import {{ json }} from 'node:stream/consumers'
        const files = {json.dumps([(PAGE / f"{name}.mjs").as_uri() for name in MODULES])}
        const labels = Object.assign({{}}, ...(await Promise.all(files.map((file) => import(file)))))
        const {{ sentences, language, values }} = await json(process.stdin)
        const t = labels.translator(sentences, language)
        const reader = {{ t, now: 0, minutesAheadOfUtc: 480 }}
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
def test_the_heading_is_the_trays(language):
    cases = [{"enabled": False}, {"percent": 40}, *({"tokens": n} for n in (20_000, 409_600, 409_650, 1_250_000))]
    wanted = [Translator(language)(heading_of(Threshold(**case))) for case in cases]
    assert (
        mapped("(each) => labels.headingOf(t, { threshold: each, trigger_tokens: 1 }).heading", cases, language)
        == wanted
    )


def test_the_look_and_status_of_each_state():
    near = int(1000 * NEAR_SHARE)
    cases = [
        ({"used_tokens": near - 1}, ["normal", ""]),
        ({"used_tokens": near}, ["near", ""]),
        ({"used_tokens": near, "just_compacted": True}, ["normal", ""]),
        ({"used_tokens": None}, ["normal", ""]),
        ({"state": "compacting", "ahead": "ready"}, ["compacting", "Compacting…"]),
        ({"blocked_by": "off", "trigger_tokens": None}, ["off", ""]),
        ({"blocked_by": "foreign_engine", "trigger_tokens": None}, ["trouble", "Not in force"]),
        ({"breaker": {"reason": "failed", "retry_at": 0}}, ["trouble", "Paused"]),
    ]
    reports = [{"state": "idle", "trigger_tokens": 1000, **case} for case, _ in cases]
    views = mapped("(each) => labels.viewOf(reader, each, null)", reports)
    assert [[view["look"], view["status"]] for view in views] == [wanted for _, wanted in cases]


def test_a_guess_is_marked():
    report = {"used_tokens": 36_000, "estimated": True, "trigger_tokens": 200_000}
    [figures] = mapped("(each) => labels.viewOf(reader, each, null).figures", [report])
    assert [figure["value"] for figure in figures] == ["≈36,000", "200,000", "—"]


def test_a_pause_has_its_cause_and_the_time_on_the_readers_clock():
    last = {"ok": False, "error": "SUMMARY_TOO_SHORT", "error_text": "12 tokens"}
    reports = [
        {"breaker": {"reason": "failed", "retry_at": 65_000}, "last": last},
        {"breaker": {"reason": "ineffective", "retry_at": 0}},
        {"short_read": {"model": "ollama/qwen", "tokens": 4096}},
    ]
    [failed], [ineffective], [short] = mapped("(each) => labels.notesOf(reader, each, null)", reports)
    assert failed["text"] == f"Compaction failed: {Translator('en')('error.SUMMARY_TOO_SHORT')}. No history was lost."
    assert "paused until 08:01:05" in failed["next"]
    assert ineffective["next"] == "Auto-compact tries again at the next step."
    assert short["text"].startswith("ollama/qwen read only about 4.1K tokens")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_answer_that_leaves_no_record_has_its_own_words(language):
    outcomes = [None, {"status": "busy"}, {"code": "no_route", "error": "no such route"}]
    outcomes += [
        {"status": "nothing", "reason": why} for why in ("just_compacted", "too_small", "unseen", "not_smaller")
    ]
    replies = [None, {"code": "no_route"}]
    replies += [{"status": why, "error": "x"} for why in ("broken", "read_only", "locked", "full", "unwritable")]
    sentences = mapped("(each) => labels.noticeOf(each).words(t)", outcomes, language)
    sentences += mapped("(each) => labels.refusalOf(t, each)", replies, language)
    assert len(set(filter(None, sentences))) == len(outcomes) + len(replies)
    assert "no such route" in sentences[2]
    assert "undefined" not in "".join(sentences)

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


def mapped(function, values, language="en"):
    """Applies a JavaScript function, which may use `labels` and `t`, to each value."""
    script = f"""
        import {{ json }} from 'node:stream/consumers'
        import * as labels from {json.dumps((PAGE / "labels.mjs").as_uri())}
        const {{ sentences, language, values }} = await json(process.stdin)
        const t = labels.translator(sentences, language)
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
    assert mapped("(each) => labels.headingOf(t, each)", cases, language) == wanted


def test_the_look_and_status_of_each_state():
    near = int(1000 * NEAR_SHARE)
    cases = [
        ({"used_tokens": near - 1}, ["normal", ""]),
        ({"used_tokens": near}, ["near", ""]),
        ({"used_tokens": near, "just_compacted": True}, ["normal", ""]),
        ({"used_tokens": None}, ["normal", ""]),
        ({"state": "compacting", "ahead": "ready"}, ["compacting", ""]),
        ({"blocked_by": "off", "trigger_tokens": None}, ["off", ""]),
        ({"blocked_by": "foreign_engine", "trigger_tokens": None}, ["trouble", "Not in force"]),
        ({"breaker": {"reason": "failed"}}, ["trouble", "Paused"]),
    ]
    reports = [{"state": "idle", "trigger_tokens": 1000, **case} for case, _ in cases]
    views = mapped("(each) => labels.viewOf(t, each, null)", reports)
    assert [[view["look"], view["status"]] for view in views] == [wanted for _, wanted in cases]


def test_a_guess_is_marked():
    report = {"used_tokens": 36_000, "estimated": True, "trigger_tokens": 200_000}
    assert mapped("(each) => labels.viewOf(t, each, null).usage", [report]) == ["In use ≈36,000 · trigger 200,000"]


def test_refusals_of_an_older_or_lost_bridge_are_put_into_words():
    refusal = {"code": "no_route", "error": "no such route"}
    assert mapped("(each) => labels.showNotice(each).words(t)", [refusal]) == [
        "Open DSH Compact Tray from its tray icon."
    ]
    lost, refused = mapped("(each) => labels.compactionNotice(each).words(t)", [None, refusal])
    assert lost.startswith("The connection was lost")
    assert refused == "Compaction failed: no such route. No history was lost."

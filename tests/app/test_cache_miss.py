"""The prices that the app gives after a switch of model, against what the provider then bills."""

import re

import pytest

from tests.support.app import press, shows, texts_of, until
from tests.support.rig import key_of
from tray.settings.prices import Tokens, shipped_prices


def billed(calls):
    prices = shipped_prices()
    return sum(
        prices[key_of(each.model)].of(Tokens(each.hit_tokens, each.miss_tokens, each.output_tokens)) for each in calls
    )


def priced(panel, words):
    shows(panel, words)
    (text,) = (each for each in texts_of(panel) if words in each)
    return text, float(re.search(r"¥(\d+\.\d+)", text)[1])


@pytest.mark.parametrize("compacts_first", [False, True])
def test_the_next_message_and_compacting_first_cost_what_was_said(rig, app, compacts_first):
    session = rig.session(300_000, turns=30)
    app.follow(session)
    panel, alerts = app.popover(), len(app.snapshot.alerts)
    assert rig.report(session)["cache_miss"] is None
    rig.dsh.select_model(session, "deepseek-v4-pro")
    (_, as_it_is), (offer, after_compacting) = priced(panel, "loses the cache"), priced(panel, "Compact first")
    assert [each.kind for each in until(lambda: app.snapshot.alerts[alerts:])] == ["cost"]
    assert offer in rig.cli("status").stdout
    if compacts_first:
        press(panel, offer)
        shows(panel, "K · manual")
        assert not any("loses the cache" in each for each in texts_of(panel))
    rig.dsh.say(session, "good morning")
    paid = billed([*rig.summaries(session), rig.model.replies(session)[-1]])
    if compacts_first:
        assert after_compacting / 2 < paid <= after_compacting
    else:
        assert paid == pytest.approx(as_it_is, rel=0.02)
    until(lambda: not any("loses the cache" in each for each in texts_of(panel)), "the warning to go")

    rig.dsh.select_model(session, "deepseek-v4-pro")
    assert rig.report(session)["cache_miss"] is None
    rig.dsh.select_model(session, "deepseek-v4-pro", effort="max")
    shows(panel, "Another reasoning effort on deepseek-v4-pro loses the cache")

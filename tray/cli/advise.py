"""`dsh-compact advise`: what a session would have cost at each preset."""

from dataclasses import asdict
from typing import Any

from tray.advice.adviser import estimate_for
from tray.advice.choice import options_of, recommended
from tray.advice.estimate import Bill, Estimate
from tray.advice.labels import (
    option_table,
    prices_line,
    spent_line,
    subagents_line,
    switch_line,
    unused_line,
    verdict_of,
)
from tray.advice.subagents import Subagents
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.sessions import title_of
from tray.problems import Problem


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 6)


def _bill_json(bill: Bill, *, is_priced: bool) -> dict[str, Any]:
    """`cost` is null unless it is whole. `priced_cost` leaves out the models that have no price."""
    tokens = {f"{name}_tokens": count for name, count in asdict(bill.tokens).items()}
    costs = {"cost": _rounded(bill.cost) if is_priced else None, "priced_cost": _rounded(bill.cost)}
    return {
        "compactions": bill.compactions,
        "trims": bill.trims,
        **tokens,
        **costs,
        "unpriced_tokens": bill.unpriced_tokens,
    }


def _subagents_json(estimate: Estimate) -> dict[str, Any] | None:
    if estimate.subagents is None:
        return None
    number, spent, _ = estimate.subagents
    figures = _bill_json(spent, is_priced=not spent.unpriced_tokens)
    return {"count": number} | {key: value for key, value in figures.items() if key not in ("compactions", "trims")}


def _json(estimate: Estimate) -> dict[str, Any]:
    is_priced, pick = estimate.own_models.isdisjoint(estimate.unpriced), recommended(estimate)
    options = [
        {
            "percent": percent,
            "trigger_tokens": trigger,
            **_bill_json(bill, is_priced=is_priced),
            "cost_ratio": _rounded(estimate.cost_ratio(bill)) if is_priced else None,
            "token_ratio": _rounded(estimate.token_ratio(bill)),
        }
        for percents, trigger, bill, _ in options_of(estimate)
        for percent in percents
    ]
    return {
        "too_short": not options,
        "options": options,
        "recommended": pick and {"percent": pick.percents[0], "by": "cost" if estimate.compares_cost else "tokens"},
        "spent": _bill_json(estimate.spent, is_priced=is_priced) | {"unused_summaries": estimate.unused_summaries},
        "subagents": _subagents_json(estimate),
        "currency": estimate.currency if is_priced else None,
        "prices": {model: (price := estimate.prices.get(model)) and price._asdict() for model in estimate.models},
    }


async def advise(controller: Controller, terminal: Terminal, session_id: str | None, as_json: bool) -> None:
    if problem := controller.snapshot.prices_problem:
        raise Problem("text", text=problem)
    session, own_file = controller.bridges.require_session(session_id), controller.store.prices_file
    estimate = await estimate_for(controller, session, Subagents(controller))
    if as_json:
        terminal.json({"session_id": session.id, **_json(estimate), "prices_file": str(own_file)})
        return
    for line in filter(
        None, (title_of(session), spent_line(estimate), unused_line(estimate), subagents_line(estimate))
    ):
        terminal.say(line)
    terminal.line()
    if estimate.can_tell():
        terminal.table(option_table(controller.snapshot.translator, estimate))
        terminal.line()
        for line in filter(None, (verdict_of(estimate), switch_line(estimate, session.model_key))):
            terminal.say(line)
        terminal.say("advice.caveat")
    else:
        terminal.say("advice.too_short")
    terminal.say("advice.prices_file", prices=prices_line(estimate), path=own_file)

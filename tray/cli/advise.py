"""`dsh-compact advise`: what a session would have cost at each preset."""

from dataclasses import asdict
from typing import Any

from tray.advice.adviser import estimate_for, own_prices_file
from tray.advice.estimate import Bill, Estimate
from tray.advice.labels import option_table, options_of, prices_line, spent_line, unused_line
from tray.advice.prices import read_prices
from tray.cli.terminal import Terminal
from tray.controller import Controller
from tray.labels.sessions import title_of


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 6)


def _bill_json(bill: Bill) -> dict[str, Any]:
    tokens = {f"{name}_tokens": count for name, count in asdict(bill.tokens).items()}
    return {"compactions": bill.compactions, "trims": bill.trims, **tokens, "cost": _rounded(bill.cost)}


def _json(estimate: Estimate) -> dict[str, Any]:
    options = [
        {
            "percent": percent,
            "trigger_tokens": trigger,
            **_bill_json(bill),
            "cost_ratio": _rounded(estimate.cost_ratio(bill)),
            "token_ratio": _rounded(estimate.token_ratio(bill)),
        }
        for percent, trigger, bill, _ in options_of(estimate)
    ]
    return {
        "too_short": not options,
        "options": options,
        "spent": _bill_json(estimate.spent) | {"unused_summaries": estimate.unused.summaries},
        "currency": estimate.currency,
        "prices": {model: (price := estimate.prices.get(model)) and price._asdict() for model in estimate.models},
    }


async def advise(controller: Controller, terminal: Terminal, session_id: str | None, as_json: bool) -> None:
    own_file = own_prices_file(controller)
    prices = read_prices(own_file)
    session = controller.bridges.require_session(session_id)
    estimate = await estimate_for(controller, session, prices)
    if as_json:
        terminal.json({"session_id": session.id, **_json(estimate), "prices_file": str(own_file)})
        return
    terminal.say(title_of(session))
    if not estimate.can_tell():
        terminal.say("advice.too_short")
        return
    for line in filter(None, (spent_line(estimate), unused_line(estimate))):
        terminal.say(line)
    terminal.line()
    terminal.table(option_table(controller.snapshot.translator, estimate))
    terminal.line()
    terminal.say("advice.caveat")
    terminal.say("advice.prices_file", prices=prices_line(estimate), path=own_file)

"""What a seed stands for: a model, how its provider behaves, the user's settings, and a few turns of work."""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

from tests.differential import wordings
from tests.differential.mishaps import FILTERS, Mishap, mishap_for
from tests.differential.summarisers import HELPER_FAULTS, OWN_FAULTS
from tray.demo.harness import PROVIDER, USUAL_MODELS
from tray.demo.model import Answer
from tray.demo.model.agent import LARGEST_CHINESE_READ, LARGEST_READ


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    window: int
    reserve: int

    @property
    def key(self):
        return f"{self.provider}/{self.model}"


_STOCK_HEADROOM = 65_536
_SIZES = [(32, 4), (64, 8), (128, 8), (128, 32), (128, 64), (192, 32)]
FLASH = Route(PROVIDER, "deepseek-flash", *USUAL_MODELS["deepseek-flash"])
DEEPSEEK, CHAT, MESSAGES = (
    [Route(provider, f"{name}-{window}k-{reserve}k", window * 1024, reserve * 1024) for window, reserve in _SIZES]
    for provider, name in ((PROVIDER, "deepseek"), ("chat", "chat"), ("messages", "messages"))
)
HELPERS = [Route(PROVIDER, "deepseek-v4-pro", *USUAL_MODELS["deepseek-v4-pro"]), Route("chat", "helper", 32_768, 4_096)]
"""What `summary.model` may name. No session runs on these."""

# The bridge's safeguards refuse these and stock DSH does not, so they come up more often.
_STOCK_ACCEPTS = ["no headings", "refuses", "a tool call", "slow", "slow to start"]


@dataclass(frozen=True, repr=False)
class Turn:
    steps: tuple[tuple[int, ...], ...] = ()
    """The sizes of the files that each step reads."""
    paste: int = 0
    chinese: bool = False
    """Whether the paste and the files are in Chinese."""
    images: int = 0
    commands: tuple[str, ...] = ()
    """Typed before the turn."""
    switch_to: Route | None = None
    delegates: bool = False
    """Whether a subagent does the steps."""
    mishap: Mishap | None = None
    restarts: bool = False
    disconnects: bool = False
    """DSH is restarted, or the bridge disconnected, before the turn."""

    def __repr__(self):
        return f"Turn({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value)})"


class Limit(NamedTuple):
    most: int
    unit: str


@dataclass(frozen=True)
class Scenario:
    seed: int
    route: Route
    room: int
    """About how many tokens the provider takes."""
    real_limit: Limit | None
    """Where the provider refuses, if that is before the end of the declared window."""
    extra_window: int
    """How much more than the declared window the provider takes."""
    refusal: Answer
    """The answer to a request that is too large."""
    filter_refusal: Answer | None
    concurrency: str | None
    busy_refusal: Answer | None
    counts_max_tokens: bool
    reports_usage: bool
    signs_thinking: bool
    summariser: str
    """How the session's own model summarises, on both sides."""
    helper: str | None
    """How `summary.model` does. Stock DSH has no such setting."""
    policy: dict
    turns: tuple[Turn, ...]

    @property
    def routes(self):
        return [self.route, *(turn.switch_to for turn in self.turns if turn.switch_to)]

    @property
    def needs_more_models(self):
        """Otherwise it runs on DSH's own catalogue."""
        return any(route in DEEPSEEK for route in self.routes)


def _route(dice):
    routes = dice.choices([[FLASH], DEEPSEEK, CHAT, MESSAGES], [3, 3, 3, 2])[0]
    return dice.choices(routes, [2, 3, 3, 4, 2, 1][: len(routes)])[0]


def _turn(dice, room, kinds, chinese):
    """Returns the turn's fields, and about how many tokens it adds."""
    largest = LARGEST_CHINESE_READ if chinese else LARGEST_READ - 1_000

    def large():
        return dice.randint(3_000, min(largest, max(4_000, room // 4)))

    def small():
        return dice.randint(1_200, 1_900)  # DSH trims no result of this size

    kind = dice.choices(list(kinds), list(kinds.values()))[0]
    if kind == "paste":
        tokens = int(room * dice.choices([0.15, 0.3, 0.55, 1.1], [4, 8, 3, 0.5])[0])
        return {"paste": tokens, "chinese": chinese}, tokens
    if kind == "images":
        return {"images": 12}, 3_000
    if kind == "many":
        steps = [[largest] * max(2, min(12, round(room * dice.uniform(0.4, 1.2) / largest)))]
    else:
        sizes = {"large": [large], "small": [small], "mixed": [large, small]}[kind]
        files = 5 if kind == "small" else 2
        steps = [[dice.choice(sizes)() for _ in range(dice.randint(1, files))] for _ in range(dice.randint(1, 3))]
    return {"steps": tuple(map(tuple, steps)), "chinese": chinese}, sum(map(sum, steps))


def _work(dice, route, room, may_trim):
    """Enough work to fill the room once or twice."""
    trimming = dice.choices([None, "always", "once"], [8, 1, 1])[0] if may_trim else None
    share_in_chinese = dice.choices([0, 0.5, 1], [6, 2, 2])[0]
    # No trim helps a session of small files and pastes, so it depends on its summariser.
    kinds = (
        {"small": 2, "paste": 5} if dice.random() < 0.4 else {"large": 3, "small": 1, "mixed": 2, "many": 2, "paste": 2}
    )
    turns, left = [], room * dice.uniform(1.1, 2)
    while (left > 0 or len(turns) < 2) and len(turns) < 7:
        fields, tokens = _turn(dice, room, kinds | {"images": route == FLASH}, dice.random() < share_in_chinese)
        if (trimming == "always" and not turns) or (trimming == "once" and turns and dice.random() < 0.6):
            fields["commands"] = (f"/trim {trimming}", *(["/compact"] if turns and dice.random() < 0.3 else []))
        elif turns and dice.random() < 0.06:
            fields["commands"] = ("/compact",)
        elif turns and "images" not in fields and dice.random() < 0.05:
            route = fields["switch_to"] = _route(dice)
            room = min(room, route.window - route.reserve)
        turns.append(Turn(**fields))
        left -= tokens
    return turns


def _may_restart(turns):
    """DSH cannot open a log again in which a plugin has trimmed between turns."""
    return not any("/trim once" in turn.commands for turn in turns)


def _with_events(dice, turns, route, may_delegate):
    """Adds subagents, mishaps and a restart to the work."""
    has_mishaps, has_subagents = dice.random() < 0.6, may_delegate and dice.random() < 0.25
    restart = dice.randrange(1, len(turns)) if _may_restart(turns) and dice.random() < 0.06 else None
    for number, turn in enumerate(turns):
        route = turn.switch_to or route
        # Only DeepSeek's adapter tells the provider which session a request is from.
        if has_subagents and turn.steps and route.provider == PROVIDER and dice.random() < 0.5:
            turn = replace(turn, delegates=True)
        elif has_mishaps and number and dice.random() < 0.5:
            turn = replace(turn, mishap=mishap_for(dice, len(turn.steps), is_last=number == len(turns) - 1))
        yield replace(turn, restarts=number == restart)


def _closing_turns(dice, signs_thinking, may_restart):
    """Small turns, which show whether the session is stuck, with the bridge and at times without it."""
    small = Turn(steps=((200,),))
    if dice.random() >= (0.7 if signs_thinking else 0.05):
        return [small]
    return [small, replace(small, disconnects=True, restarts=may_restart and dice.random() < 0.25), small]


def _policy(dice, room, summariser, helper):
    policy, summary = {}, {}
    if dice.random() < 0.4:
        tokens = max(20_000, int(room * dice.uniform(0.4, 0.9)))
        policy["threshold"] = dice.choice([{"tokens": tokens}, {"tokens": tokens}, {"percent": dice.randint(20, 80)}])
    if dice.random() < 0.2:
        policy["retain_tokens"] = dice.choice([0, 4_000, 40_000])
    if dice.random() < 0.2:
        summary["ahead"] = False
    if dice.random() < 0.15:
        summary["template"] = dice.choice(["terse", "handoff"])
    if helper:
        first, second = dice.sample(HELPERS, 2)
        summary |= {"model": first.key, "fallbacks": [second.key] if dice.random() < 0.3 else []}
    # An endless summary would otherwise hold `/compact` up for minutes, and a slow one is to miss its deadline.
    if {summariser, helper} & {"slow", "slow to start", "endless text", "endless reasoning"}:
        policy["guard"] = {"compaction_timeout_ms": 600}
    return policy | {"summary": summary}


def _limit(dice, room):
    unit = dice.choices(["tokens", "bytes", "characters", "items"], [6, 1, 1, 1])[0]
    return Limit(dice.randint(24, 40) if unit == "items" else room if unit == "tokens" else room * 4, unit)


def _size_refusal(dice, route):
    """Where stock DSH meets the limit before its trigger, unknown words strand it, and leave few turns to compare."""
    stock_fires_early = route != FLASH and route.window - route.reserve > _STOCK_HEADROOM
    if dice.random() < (0.15 if stock_fires_early else 0.6):
        return dice.choice([*wordings.USUAL_SIZE_REFUSALS, *wordings.USUAL_SIZE_REFUSALS[:2] * 3])
    return wordings.size_refusal(dice)


def scenario_of(seed):
    dice = random.Random(seed)
    route = _route(dice)
    room, real_limit = route.window - route.reserve, None
    if route == FLASH or (room > 50_000 and dice.random() < 0.4):
        room = dice.randint(35_000, min(room, 120_000))
        real_limit = _limit(dice, room)
    signs_thinking = route in MESSAGES and dice.random() < 0.4
    concurrency = dice.choice(["one at a time", "a shared context"]) if dice.random() < 0.15 else None
    if concurrency:
        summariser, helper = "good, in a second", None
    else:
        summariser = dice.choice([*OWN_FAULTS, *_STOCK_ACCEPTS * 2]) if dice.random() < 0.45 else "good"
        helper = dice.choice(["good", *HELPER_FAULTS]) if dice.random() < 0.25 else None
    # Another plugin's trim would break the signatures, and a subagent would break a limit on concurrency.
    work = _work(dice, route, room, may_trim=not signs_thinking)
    turns = list(_with_events(dice, work, route, may_delegate=not concurrency))
    turns += _closing_turns(dice, signs_thinking, _may_restart(work))
    is_filtered = any(turn.mishap and turn.mishap.kind in FILTERS for turn in turns)
    return Scenario(
        seed=seed,
        route=route,
        room=room,
        real_limit=real_limit,
        extra_window=route.window // 2 if route in DEEPSEEK and not real_limit and seed % 2 else 0,
        refusal=_size_refusal(dice, route),
        filter_refusal=wordings.other_refusal(dice) if is_filtered else None,
        concurrency=concurrency,
        busy_refusal=concurrency and wordings.busy_refusal(dice),
        counts_max_tokens=dice.random() < 0.5,
        reports_usage=dice.random() < 0.9,
        signs_thinking=signs_thinking,
        summariser=summariser,
        helper=helper,
        policy=_policy(dice, room, summariser, helper),
        turns=tuple(turns),
    )

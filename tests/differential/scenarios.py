"""What a seed stands for: a model, how its provider behaves, the user's settings, and a few turns of work."""

import random
from dataclasses import dataclass

from tests.differential.providers import HELPER_FAULTS, OWN_FAULTS, REFUSALS, TRANSIENT_FAULTS
from tray.demo.harness import PROVIDER, USUAL_MODELS
from tray.demo.model.agent import LARGEST_READ


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    window: int
    reserve: int

    @property
    def key(self):
        return f"{self.provider}/{self.model}"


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
    images: int = 0
    commands: tuple[str, ...] = ()
    """Typed before the turn."""
    switch_to: Route | None = None

    def __repr__(self):
        return f"Turn({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value)})"


@dataclass(frozen=True)
class Scenario:
    seed: int
    route: Route
    real_limit: int | None
    """Where the provider refuses, if that is before the end of the declared window."""
    extra_window: int
    """How much more than the declared window the provider takes."""
    refusal: str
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
    return dice.choices(routes, [2, 4, 3, 2, 2, 1][: len(routes)])[0]


def _turn(dice, room, kinds):
    """Returns the turn's fields, and about how many tokens it adds."""

    def large():
        return dice.randint(3_000, min(LARGEST_READ - 1_000, max(4_000, room // 4)))

    def small():
        return dice.randint(1_200, 1_900)  # DSH trims no result of this size

    kind = dice.choices(list(kinds), list(kinds.values()))[0]
    if kind == "paste":
        tokens = int(room * dice.choices([0.15, 0.3, 0.55, 1.1], [4, 8, 3, 0.5])[0])
        return {"paste": tokens, "chinese": dice.random() < 0.25}, tokens
    if kind == "images":
        return {"images": 12}, 3_000
    if kind == "many":
        steps = [[LARGEST_READ - 1_000] * max(2, min(12, round(room * dice.uniform(0.4, 1.2) / 11_000)))]
    else:
        sizes = {"large": [large], "small": [small], "mixed": [large, small]}[kind]
        files = 5 if kind == "small" else 2
        steps = [[dice.choice(sizes)() for _ in range(dice.randint(1, files))] for _ in range(dice.randint(1, 3))]
    return {"steps": tuple(map(tuple, steps))}, sum(map(sum, steps))


def _turns(dice, route, room):
    """Enough work to fill the room once or twice, and then a small turn, which shows whether the session is stuck."""
    trimming = dice.choices([None, "always", "once"], [7, 1.5, 1.5])[0]
    # No trim helps a session of small files and pastes, so it depends on its summariser.
    kinds = (
        {"small": 2, "paste": 5} if dice.random() < 0.4 else {"large": 3, "small": 1, "mixed": 2, "many": 2, "paste": 2}
    )
    turns, left = [], room * dice.uniform(1.1, 2)
    while (left > 0 or len(turns) < 2) and len(turns) < 7:
        fields, tokens = _turn(dice, room, kinds | {"images": route == FLASH})
        if (trimming == "always" and not turns) or (trimming == "once" and turns and dice.random() < 0.6):
            fields["commands"] = (f"/trim {trimming}", *(["/compact"] if turns and dice.random() < 0.3 else []))
        elif turns and dice.random() < 0.06:
            fields["commands"] = ("/compact",)
        elif turns and "images" not in fields and dice.random() < 0.05:
            route = fields["switch_to"] = _route(dice)
            room = min(room, route.window - route.reserve)
        turns.append(Turn(**fields))
        left -= tokens
    return (*turns, Turn(steps=((200,),)))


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
    # These would otherwise take minutes, and a slow summariser is one that needs longer than the deadline.
    if {summariser, helper} & {"slow", "slow to start", "endless text", "endless reasoning", *TRANSIENT_FAULTS}:
        policy["guard"] = {"compaction_timeout_ms": 600}
    return policy | {"summary": summary}


def scenario_of(seed):
    dice = random.Random(seed)
    route = _route(dice)
    room, real_limit = route.window - route.reserve, None
    if route == FLASH or (room > 50_000 and dice.random() < 0.25):
        room = real_limit = dice.randint(35_000, min(room, 120_000))
    summariser = dice.choice([*OWN_FAULTS, *_STOCK_ACCEPTS * 2]) if dice.random() < 0.65 else "good"
    helper = dice.choice(["good", *HELPER_FAULTS]) if dice.random() < 0.25 else None
    return Scenario(
        seed=seed,
        route=route,
        real_limit=real_limit,
        extra_window=route.window // 2 if route in DEEPSEEK and not real_limit and seed % 2 else 0,
        refusal=dice.choice([*REFUSALS, "DeepSeek", "OpenAI", "a gateway"]),
        counts_max_tokens=dice.random() < 0.5,
        reports_usage=dice.random() < 0.9,
        signs_thinking=route in MESSAGES and dice.random() < 0.4,
        summariser=summariser,
        helper=helper,
        policy=_policy(dice, room, summariser, helper),
        turns=_turns(dice, route, room),
    )

"""What a bridge sends. docs/bridge.md explains the fields."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

Cause = Literal["threshold", "manual", "guard", "overflow"]
Method = Literal["summary", "outline", "trim", "put_away", "pieces", "digest"]
"""Only the history lines of earlier releases have `digest`."""
DraftOrigin = Literal["ahead", "asked", "edited"]
Condition = Literal["compacting", "failed", "off", "blocked", "paused", "due", "ready", "preparing", "normal"]


class RunFile(Struct, frozen=True):
    pid: Annotated[int, Meta(gt=0, lt=2**31)]
    port: Annotated[int, Meta(gt=0, lt=2**16)]
    token: Annotated[str, Meta(pattern=r"^[!-~]+\Z")]
    profile: str = ""
    bridge: str = ""
    """The hash of the bridge's code."""


class Usage(Struct, frozen=True):
    input_tokens: int = 0
    """Cache misses."""
    cache_read_tokens: int = 0
    output_tokens: int = 0


class Compaction(Struct, frozen=True):
    version: Literal[1]
    session_id: str
    at: Annotated[datetime, Meta(tz=True)]
    cause: Cause
    ok: bool
    before_tokens: int | None
    after_tokens: int | None
    duration_ms: int
    summariser: str | None
    restore_seq: int
    end_seq: int
    error: str | None = None
    error_status: int | None = None
    error_text: str | None = None
    method: Method | None = None
    waited_ms: int | None = None
    attempts: int | None = None
    usage: Usage | None = None
    ahead: bool = False
    summarised_nodes: int | None = None
    summarised_tokens: int | None = None
    trimmed_nodes: int | None = None
    trimmed_tokens: int | None = None
    kept_nodes: int | None = None
    kept_tokens: int | None = None
    summary: Literal["new", "carried", "none"] | None = None
    """The checkpoint's summary. It is None for a trim, and in the history lines of earlier releases."""
    edited: bool = False
    summary_error: str | None = None
    """The code of why there is no new summary, although one was wanted."""
    estimated: bool = False
    """The sizes were rebuilt from the log, for a compaction that no bridge saw."""


class UnusedSummary(Struct, frozen=True):
    version: Literal[1]
    session_id: str
    at: Annotated[datetime, Meta(tz=True)]
    summariser: str | None = None
    attempts: int = 0
    usage: Usage | None = None


class AppliedThreshold(Struct, frozen=True):
    enabled: bool = True
    percent: int | None = None
    tokens: int | None = None
    scope: Literal["session", "project", "model", "global", "dsh"] = "dsh"
    owner: str | None = None


class Source(Struct, frozen=True):
    """The scope that a value comes from."""

    scope: str
    owner: str | None = None


class ScopeThreshold(Struct, frozen=True):
    """The threshold as it is at one scope of a session, and what a change there would do to that session."""

    scope: Literal["session", "model", "project", "global"]
    owner: str | None
    enabled: bool
    percent: int | None
    tokens: int | None
    is_set: bool
    reaches: bool
    """Whether a value set here would rule the session."""
    on_compacts: bool
    clear_compacts: bool


class UnitChoices(Struct, frozen=True):
    limited_from: int | None
    """The lowest value that the window limits."""
    compacts_up_to: int | None
    triggers: tuple[int, ...] = ()
    """The trigger of each percent, from the lowest."""


class Choices(Struct, frozen=True):
    percent: UnitChoices
    tokens: UnitChoices


class Summariser(Struct, frozen=True):
    model: str
    window_tokens: int | None
    missing: str | None
    missing_fallbacks: tuple[str, ...] = ()


class Breakdown(Struct, frozen=True):
    system: int
    tools: int
    messages: int


class Breaker(Struct, frozen=True):
    """No compaction can bring the session below its trigger. `status --json` prints every field."""

    reason: Literal["ineffective"]
    error: str | None = None
    retry_at: int | None = None
    failures: int = 0


class SummaryProblem(Struct, frozen=True):
    """Why the last summary in the background failed. It pauses nothing, and goes with the next good summary."""

    error: str
    error_status: int | None = None
    error_text: str | None = None
    summariser: str | None = None
    at: int = 0


class DroppedDraft(Struct, frozen=True):
    at: int
    origin: DraftOrigin
    reason: Literal["changed", "failed"]


class ShortRead(Struct, frozen=True):
    """A summariser that reads only this much of a request, and does not say so."""

    model: str
    tokens: int


class CacheMiss(Struct, frozen=True):
    """The next request differs from the last one in a way that loses the provider's cache."""

    cause: Literal["model", "effort"]
    cached_model: str


class Failure(Struct, frozen=True):
    """Why something failed, as the bridge's failure-kinds.json sorts it. `text` and `status` are the provider's."""

    kind: str
    text: str | None = None
    status: int | None = None


class ContextGroup(Struct, frozen=True):
    kind: str
    name: str
    tokens: int


class FixedPart(Struct, frozen=True):
    """What no compaction can remove, where that leaves too little room below the trigger."""

    tokens: int
    groups: tuple[ContextGroup, ...]


class HandoffState(Struct, frozen=True):
    state: Literal["waiting", "writing", "done"]
    session_id: str | None = None
    title: str | None = None
    summary_error: str | None = None


class GuardMemory(Struct, frozen=True):
    attempts: int = 0
    busy_streak: int = 0
    tried_at: int = 0
    tried_seq: int = 0
    settled_seq: int = 0


class Session(Struct, frozen=True):
    id: str
    pid: int = 0
    title: str | None = None
    parent_id: str | None = None
    provider: str = ""
    model: str = ""
    state: Literal["idle", "running", "compacting"] = "idle"
    queued: bool = False
    started: bool = True
    active_at: int = 0
    used_tokens: int | None = None
    estimated: bool = False
    window_tokens: int | None = None
    reserve_tokens: int = 0
    headroom_tokens: int | None = None
    trigger_if_fitted: int | None = None
    ceiling_tokens: int | None = None
    trigger_tokens: int | None = None
    limited_by: Literal["setting", "window"] = "setting"
    blocked_by: str | None = None
    retain_tokens: int | None = None
    summary_cap_tokens: int | None = None
    threshold: AppliedThreshold = AppliedThreshold()
    summariser: Summariser | None = None
    nodes: int | None = None
    breakdown: Breakdown | None = None
    turn_growth: tuple[int, ...] = ()
    breaker: Breaker | None = None
    summary_problem: SummaryProblem | None = None
    refused_turns: int = 0
    """How many turns in a row the provider has refused, for a cause other than size, sign-in, rate or outage."""
    keeps_tail: bool = True
    """False on a route whose signed thinking allows no tail, no recall and no putting away of earlier results."""
    last: Compaction | None = None
    seq: int = 0
    loaded_seq: int = 0
    compacted_seq: int | None = None
    just_compacted: bool = False
    resumed: bool = False
    turns: int = 0
    warm: bool = True
    pre_step_ms: int | None = None
    guard: GuardMemory = GuardMemory()
    lineage: tuple[str, ...] = ()
    source_id: str | None = None
    archived: bool = False
    typed_at: int = 0
    viewed_at: int = 0
    task: str | None = None
    ahead: Literal["preparing", "ready"] | None = None
    compacting_since: int | None = None
    compacting_cause: Cause | None = None
    refused_at_tokens: int | None = None
    tail_tokens: int | None = None
    left_tokens: int | None = None
    draft_origin: DraftOrigin | None = None
    draft_dropped: DroppedDraft | None = None
    message_waiting: bool = False
    short_read: ShortRead | None = None
    cache_miss: CacheMiss | None = None
    recall_searches: int = 0
    recall_waiting: tuple[int, ...] = ()
    notes_waiting: bool = False
    cwd: str | None = None
    project: str | None = None
    """The nearest of `projects`, or else `cwd`."""
    projects: tuple[str, ...] = ()
    sources: dict[str, Source] = {}
    """The scope of `threshold` and of each setting, where that is narrower than all sessions."""
    other_providers: tuple[str, ...] = ()
    """The summarisers that are at another provider than the session's model."""
    trigger_percent: int | None = None
    choices: Choices | None = None
    threshold_scopes: tuple[ScopeThreshold, ...] = ()
    condition: Condition = "normal"
    near: bool = False
    needs_attention: bool = False
    failure: Failure | None = None
    summary_failure: Failure | None = None
    fixed_part: FixedPart | None = None
    put_away_waiting: tuple[int, ...] = ()
    handoff: HandoffState | None = None

    @property
    def model_key(self) -> str:
        return f"{self.provider}/{self.model}"

    def has_reached(self, share: float = 1) -> bool:
        """Whether the usage is at this share of the trigger. The estimate just after a compaction never fires."""
        if self.trigger_tokens is None or self.used_tokens is None or self.just_compacted:
            return False
        return self.used_tokens >= self.trigger_tokens * share

    def falls_due_from(self, earlier: "Session") -> bool:
        """Whether the trigger has been lowered since then, to or below the usage."""
        lowered = earlier.trigger_tokens is None or (self.trigger_tokens or 0) < earlier.trigger_tokens
        return lowered and self.has_reached()


class FaultDetail(Struct, frozen=True):
    part: str
    error: str = ""
    place: str | None = None


class Process(Struct, frozen=True):
    pid: int
    profile: str = ""
    dsh_version: str = ""
    supported: bool = True
    language: str | None = None
    missing_services: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    fault_details: tuple[FaultDetail, ...] = ()
    engine_check: Literal["passed", "failed", "unchecked"] = "unchecked"
    engine_lacks: tuple[str, ...] = ()


class Frame(Struct, frozen=True):
    serial: int
    complete: bool
    process: Process
    sessions: tuple[Session, ...]
    removed: tuple[str, ...] = ()
    compactions: tuple[Compaction, ...] = ()
    show: str | None = None


class SessionActivity(Struct, frozen=True):
    id: str
    title: str | None = None
    state: str = "idle"
    draft_origin: str | None = None


class Activity(Struct, frozen=True):
    """The part of a frame that every version of the bridge has, and all that replacing a running bridge needs."""

    sessions: tuple[SessionActivity, ...]


class Outcome(Struct, frozen=True):
    status: Literal["done", "nothing", "busy", "cancelled", "failed", "too_large"]
    record: Compaction | None = None
    error: str | None = None
    reason: str | None = None
    max_tokens: int | None = None
    """The largest summary that is allowed, with `too_large`."""


class Model(Struct, frozen=True):
    provider: str
    provider_name: str
    model: str
    name: str
    window_tokens: int | None

    @property
    def key(self) -> str:
        return f"{self.provider}/{self.model}"


class Sample(Struct, frozen=True):
    seq: int
    at: int
    tokens: int


class Checkpoint(Struct, frozen=True):
    text: str | None


class CheckpointSummary(Struct, frozen=True):
    """The newest checkpoint of a session, split into the part that the user can correct and the rest."""

    text: str | None = None
    """None if that checkpoint has no summary."""
    rest: str | None = None
    """None if the session has no checkpoint."""
    max_tokens: int | None = None


class Fork(Struct, frozen=True):
    session_id: str
    reused: bool = False


class SummariserTest(Struct, frozen=True):
    model: str
    ok: bool
    duration_ms: int
    usage: Usage | None = None
    error: str | None = None
    error_status: int | None = None
    error_text: str | None = None


class ErrorReply(Struct, frozen=True):
    code: str
    error: str

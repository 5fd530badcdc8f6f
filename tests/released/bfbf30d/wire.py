"""What a bridge sends. docs/bridge.md explains the fields."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

PROTOCOL = 1
Cause = Literal["threshold", "manual", "guard", "overflow"]


class RunFile(Struct, frozen=True):
    protocol: int
    pid: Annotated[int, Meta(gt=0, lt=2**31)]
    port: Annotated[int, Meta(gt=0, lt=2**16)]
    token: Annotated[str, Meta(pattern=r"^[!-~]+\Z")]
    profile: str = ""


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


class AppliedThreshold(Struct, frozen=True):
    enabled: bool = True
    percent: int | None = None
    tokens: int | None = None
    scope: Literal["session", "model", "global", "dsh"] = "dsh"
    owner: str | None = None


class Summariser(Struct, frozen=True):
    model: str
    window_tokens: int | None
    missing: str | None


class Breakdown(Struct, frozen=True):
    system: int
    tools: int
    messages: int


class Breaker(Struct, frozen=True):
    reason: Literal["failed", "ineffective"]
    error: str | None
    retry_at: int
    failures: int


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

    @property
    def model_key(self) -> str:
        return f"{self.provider}/{self.model}"

    def has_reached(self, share: float = 1) -> bool:
        """Whether the measured usage is at this share of the trigger. An estimate never fires, so it never counts."""
        if self.trigger_tokens is None or self.used_tokens is None or self.estimated:
            return False
        return self.used_tokens >= self.trigger_tokens * share

    def falls_due_from(self, earlier: "Session") -> bool:
        """Whether the trigger has been lowered since then, to or below the usage."""
        lowered = earlier.trigger_tokens is None or (self.trigger_tokens or 0) < earlier.trigger_tokens
        return lowered and self.has_reached()


class Process(Struct, frozen=True):
    pid: int
    profile: str = ""
    dsh_version: str = ""
    supported: bool = True
    language: str | None = None
    missing_services: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()


class Frame(Struct, frozen=True):
    serial: int
    complete: bool
    process: Process
    sessions: tuple[Session, ...]
    removed: tuple[str, ...] = ()
    compactions: tuple[Compaction, ...] = ()


class Outcome(Struct, frozen=True):
    status: Literal["done", "nothing", "busy", "cancelled", "failed"]
    record: Compaction | None = None
    error: str | None = None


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


class Fork(Struct, frozen=True):
    session_id: str


class Refusal(Struct, frozen=True):
    code: str
    error: str

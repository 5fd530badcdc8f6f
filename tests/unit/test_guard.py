import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.facts import a_session
from tray.bridge.wire import AppliedThreshold, GuardMemory, Outcome
from tray.guard.decision import decide, record_attempt
from tray.settings.policy import build_policy

DEFAULTS = build_policy({}).guard
HOUR = 3_600_000


@st.composite
def settings(draw):
    warn = draw(st.integers(1, 200))
    return replace(
        DEFAULTS,
        warn_seq=warn,
        danger_seq=warn + draw(st.integers(0, 200)),
        min_growth_seq=draw(st.integers(1, 100)),
        cooldown_ms=draw(st.integers(0, 60_000)),
        max_attempts_per_session=draw(st.integers(1, 4)),
        max_busy_streak=draw(st.integers(1, 4)),
    )


@st.composite
def loaded_sessions(draw):
    seq = draw(st.integers(0, 600))
    return a_session(seq=seq, loaded_seq=seq, resumed=draw(st.booleans()))


LIVES = st.lists(
    st.tuples(
        st.sampled_from([0, 0, 9, 150]),
        st.sampled_from([0, 1000, HOUR, -HOUR]),
        st.sampled_from(["done", "nothing", "busy", "failed", "cancelled"]),
    ),
    max_size=30,
)


def live(session, guard, life):
    """Yields the session at each try of the guard's, with its outcome and the session after it."""
    now = 100 * HOUR
    for growth, elapsed, status in life:
        now += elapsed
        if growth:
            session = replace(session, seq=session.seq + growth, turns=session.turns + 1, just_compacted=False)
        if decide(session, guard, now).compacts:
            after = session
            if status == "done":
                after = replace(session, seq=session.seq + 4, compacted_seq=session.seq + 1, just_compacted=True)
            after = replace(after, guard=record_attempt(session.guard, Outcome(status), after.seq, now))
            yield session, status, after
            session = after


@given(loaded_sessions(), settings(), st.integers(0, 500))
def test_never_when_running_archived_off_or_observing(session, guard, growth):
    session = replace(session, seq=session.seq + growth)
    for facts in (
        {"state": "running"},
        {"state": "compacting"},
        {"queued": True},
        {"archived": True},
        {"threshold": AppliedThreshold(False)},
    ):
        assert not decide(replace(session, **facts), guard, HOUR).compacts
    assert not decide(session, replace(guard, enabled=False), HOUR).compacts


@given(loaded_sessions(), settings(), LIVES)
def test_never_twice_without_growth(session, guard, life):
    settled_at = None
    for before, status, after in live(session, guard, life):
        assert before.seq >= guard.warn_seq
        assert settled_at is None or before.seq - settled_at >= guard.min_growth_seq
        settled_at = after.seq if status in ("done", "nothing") else settled_at


@given(loaded_sessions(), settings(), LIVES)
def test_never_past_its_attempts_and_busy_is_none(session, guard, life):
    tries = list(live(session, guard, life))
    assert sum(status != "busy" for _, status, _ in tries) <= guard.max_attempts_per_session
    for before, status, after in tries:
        assert after.guard.attempts - before.guard.attempts == (status != "busy")
        if status == "busy":
            assert after.guard.settled_seq == before.guard.settled_seq
            assert decide(after, guard, after.guard.tried_at + 24 * HOUR).reason in ("cold", "growth", "busy")


@given(settings())
def test_busy_is_retried_until_the_streak_ends_and_again_after_activity(guard):
    cold = a_session(seq=500, loaded_seq=500, resumed=True)
    life = [(0, HOUR, "busy")] * 10 + [(150, 0, "done")]
    assert [status for _, status, _ in live(cold, guard, life)] == ["busy"] * guard.max_busy_streak + ["done"]


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"seq": 80_000, "loaded_seq": 80_000, "resumed": True}, "cold"),
        ({"seq": 79_999, "loaded_seq": 79_999, "resumed": True}, "no_growth"),
        ({"seq": 90_000, "loaded_seq": 90_000}, "no_growth"),
        ({"seq": 90_000, "loaded_seq": 90_000, "resumed": True, "turns": 1}, "no_growth"),
        ({"seq": 90_000, "loaded_seq": 90_000, "resumed": True, "compacted_seq": 70_001}, "no_growth"),
        ({"seq": 90_000, "loaded_seq": 90_000, "resumed": True, "compacted_seq": 70_000}, "cold"),
        ({"seq": 39_999}, "short"),
        ({"seq": 40_000}, "growth"),
        ({"seq": 60_000, "compacted_seq": 40_001}, "no_growth"),
        ({"seq": 60_000, "blocked_by": "fault"}, "unavailable"),
    ],
)
def test_the_defaults(facts, reason):
    assert decide(a_session(**facts), DEFAULTS, HOUR).reason == reason


@pytest.mark.parametrize(("jump", "retry_in"), [(1000, 59_000), (60_000, None), (24 * HOUR, None), (-HOUR, None)])
def test_the_cooldown_survives_a_jumping_clock(jump, retry_in):
    verdict = decide(
        a_session(seq=50_000, guard=GuardMemory(attempts=1, tried_at=10 * HOUR)), DEFAULTS, 10 * HOUR + jump
    )
    assert (verdict.compacts, verdict.retry_in_ms) == (retry_in is None, retry_in)

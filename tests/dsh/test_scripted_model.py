"""The scripted provider behaves as real ones do, as stock DSH sees it."""

import pytest

from tests.support.rig import ANTHROPIC_ROUTE, running_rig
from tray.demo.harness import PROVIDER, wait_for
from tray.demo.model import SUMMARY, Answer, rules
from tray.demo.model.agent import LARGEST_CHINESE_READ, ScriptedAgent
from tray.demo.model.tokenizer import IMAGE_TOKENS

PROVIDERS = {"chat": {"models": [{"id": "local", "maxTokens": 8_192}]}, "anthropic": ANTHROPIC_ROUTE}
ROUTES = [(PROVIDER, "w64k-r8k"), ("chat", "local"), ("anthropic", "signing")]


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    with running_rig(tmp_path_factory.mktemp("dsh"), connected=False, providers=PROVIDERS) as rig:
        yield rig


@pytest.fixture
def rig(stock):
    stock.model.reset()
    return stock


def session_on(rig, provider, model):
    session = rig.dsh.new_session("Scripted")
    rig.dsh.select_model(session, model, provider=provider)
    return session


def say(rig, session, *words, **sizes):
    rig.dsh.say(session, *words, **sizes)
    return rig.model.replies(session)[-1]


@pytest.mark.parametrize(("provider", "model"), ROUTES)
def test_an_answer_stops_at_max_tokens(rig, provider, model):
    session = session_on(rig, provider, model)
    rig.model.reply = "中" * 60_000 + "the very end"
    call = say(rig, session)
    assert call.output_tokens == call.max_tokens
    rig.model.reply = "Done."
    text = say(rig, session).text
    assert "中" * 8_000 in text
    assert "the very end" not in text


@pytest.mark.parametrize(("provider", "model"), ROUTES)
def test_a_slow_summary_arrives_whole(rig, provider, model):
    session = session_on(rig, provider, model)
    say(rig, session, "read=2000", tokens=2_000)
    rig.model.next_summaries = [Answer(SUMMARY, seconds=0.3)]
    rig.dsh.command(session, "/compact")
    assert SUMMARY in say(rig, session).text


def test_another_effort_misses_the_cache(rig):
    session = session_on(rig, PROVIDER, "deepseek-flash")
    first = say(rig, session, tokens=3_000)
    assert say(rig, session).hit_tokens == first.input_tokens
    rig.dsh.select_model(session, "deepseek-flash", effort="low")
    assert say(rig, session).hit_tokens == 0


def test_flash_takes_images_and_they_are_billed(rig):
    session = session_on(rig, PROVIDER, "deepseek-flash")
    before, after = say(rig, session), say(rig, session, images=10)
    assert 10 * IMAGE_TOKENS < after.input_tokens - before.input_tokens < 20 * IMAGE_TOKENS


def test_a_model_with_a_read_limit_keeps_the_end(rig):
    rig.model.read_limits = {"local": 4_096}
    session = session_on(rig, "chat", "local")
    say(rig, session, "the first words", tokens=6_000)
    call = say(rig, session, "the last words")
    assert (call.status, call.read_tokens) == (200, 4_096)
    assert "the last words" in call.read_text
    assert "the first words" not in call.read_text


def test_signed_thinking_is_refused_once_earlier_history_has_changed(rig):
    rig.model.signs_thinking = {"signing"}
    session = session_on(rig, "anthropic", "signing")
    say(rig, session, "read=2000,2000", tokens=2_000)
    before = rig.model.replies(session)[-1]
    call = say(rig, session)
    assert (call.status, call.hit_tokens) == (200, before.input_tokens)
    rig.dsh.command(session, "/compact")
    assert say(rig, session).status == 400


def test_a_chinese_file_arrives_whole_and_has_the_size_that_was_asked_for(rig):
    session = session_on(rig, PROVIDER, "deepseek-flash")
    before, after = say(rig, session), say(rig, session, f"read-zh={LARGEST_CHINESE_READ}")
    assert after.input_tokens - before.input_tokens == pytest.approx(LARGEST_CHINESE_READ, rel=0.05)
    assert f"end-of-{rig.model.agent.files[session][0]}" in after.text


def test_deepseek_refuses_another_models_tool_turns_only_while_it_thinks(rig):
    rig.model.demands_thinking = {"deepseek-flash"}
    assert say(rig, session_on(rig, PROVIDER, "deepseek-flash"), "read=200,200").status == 200
    session = session_on(rig, "chat", "local")
    say(rig, session, "read=200")
    rig.dsh.select_model(session, "deepseek-flash", effort="high")
    assert say(rig, session).status == 400
    rig.dsh.select_model(session, "deepseek-flash", effort="off")
    assert say(rig, session).status == 200


def test_a_call_counts_against_a_limit_on_concurrency_until_it_is_stopped(rig):
    first, second = (session_on(rig, PROVIDER, "deepseek-flash") for _ in range(2))
    rig.model.rules = [rules.one_at_a_time(Answer.error(400, "Busy"))]
    with rig.mid_turn(first):
        assert say(rig, second).status == 400
        rig.dsh.stop_turn(first)
        wait_for(lambda: rig.model.replies(first)[0].aborted, "DSH to hang up")
    assert say(rig, second).status == 200


def test_an_answer_that_is_dropped_after_a_refusal_does_not_advance_the_work(tmp_path):
    agent = ScriptedAgent()
    agent.workspace = tmp_path
    agent.next_calls("session", ["read=100,100,100"])
    agent.expect_trials("session")
    agent.next_calls("session", [])
    agent.take_back_unused("session", b"the refused request once more")
    assert (agent.steps_left("session"), len(agent.files["session"])) == (2, 1)
    (used,) = agent.next_calls("session", [])
    agent.take_back_unused("session", f"the result of {used.id}".encode())
    assert (agent.steps_left("session"), len(agent.files["session"])) == (1, 2)

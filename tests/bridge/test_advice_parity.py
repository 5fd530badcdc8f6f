"""Advice's replay makes the bridge's own choice, at every step of many seeded sessions."""

import json
import random
import subprocess

from resources import BRIDGE
from tray.advice import replay
from tray.advice.workload import Step, Workload

ANSWER = """
import fs from 'node:fs'
const { cutAhead, decide, isWorthKeeping, leadOf } = await import(process.argv[1])

function answer([question, ours, [trigger, tail, safeguards, records], own]) {
  const [fixedTokens, before, trimmableBefore, hasCheckpoint] = ours
  // A step is a call and its result, which the model has not seen if it is the newest.
  const steps = before.slice(1).map((end, index) => {
    const node = { tokens: end - before[index], saves: trimmableBefore[index + 1] - trimmableBefore[index], seen: true }
    if (index === 0 && hasCheckpoint) return [{ ...node, opensCalls: 0, isCheckpoint: true }]
    const call = { tokens: 0, saves: 0, seen: true, opensCalls: 1, isReply: true }
    return [call, { ...node, opensCalls: -1, seen: index < before.length - 2 }]
  })
  const starts = steps.map((_, index) => steps.slice(0, index).flat().length)
  const drafts = own ? [{ cut: starts[own[0]], summaryTokens: own[1], isUsers: false }] : []
  const surface = { nodes: steps.flat(), fixedTokens, tokens: fixedTokens + before.at(-1) }
  const limits = { trigger, tail }
  const facts = { surface, limits, safeguards, drafts, isFresh: false, mustFit: null }
  Object.assign(facts, { trimmable: (node) => node.saves ?? 0, recordTokens: () => records })
  if (question === 'is_worth_keeping') return [isWorthKeeping(facts, drafts[0]), leadOf(limits)]
  if (question === 'cut_ahead') return [cutAhead(facts) && starts.indexOf(cutAhead(facts)), leadOf(limits)]
  const { action, draft, nodes, cut = nodes?.length ?? 0 } = decide(facts, 'trigger')
  return [[draft ? 'draft' : action, starts.indexOf(cut)], leadOf(limits)]
}
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(answer)))
"""


def replay_a_session(rng):
    trigger = rng.choice([13_107, 24_576, 60_000, 131_071])
    usual, trimmable = trigger / rng.choice([3, 8, 20, 40]), rng.choice([0, 0, 0.4, 0.9])
    growths = [1 + round(rng.expovariate(1 / usual)) for _ in range(120)]
    steps = [Step("p/m", each, round(each * trimmable) * (rng.random() < 0.8), 1, 100) for each in growths]
    summary = rng.randrange(500, 5000)
    work = Workload(steps, rng.randrange(1000, 11_000), 1, summary + rng.randrange(6000), summary)
    setup = replay.Setup(safeguards=rng.random() < 0.8, ahead=rng.random() < 0.8)
    replay.replay(work, setup, trigger, rng.choice([trigger // 3, trigger // 3, trigger // 9, 0]))


def test_every_choice_of_a_replay_is_the_one_that_the_bridge_makes(monkeypatch):
    questions, answers = [], []

    def recorded(ask):
        def asking(surface, limits, *draft):
            answer = ask(surface, limits, *draft)
            questions.append(json.dumps([ask.__name__, surface, limits, *draft]))
            answers.append(json.loads(json.dumps([answer, limits.lead])))
            return answer

        return asking

    for name in ("decide", "cut_ahead", "is_worth_keeping"):
        monkeypatch.setattr(replay, name, recorded(getattr(replay, name)))
    for seed in range(200):
        replay_a_session(random.Random(seed))
    command = ["node", "--input-type=module", "-e", ANSWER, (BRIDGE / "compaction" / "decision.mjs").as_uri()]
    bridge = subprocess.run(command, input=f"[{','.join(questions)}]", capture_output=True, text=True, check=True)
    for question, ours, theirs in zip(questions, answers, json.loads(bridge.stdout), strict=True):
        assert ours == theirs, question

    kinds = {each[0] if type(each) is list else "cut" if type(each) is int else each for each, _ in answers}
    assert kinds == {"draft", "as_dsh", "trim", "summarise", "nothing", "cut", None, True, False}

"""A session as the bridge reports it under a policy. The bridge's own code works the threshold out, with no DSH."""

import json
import subprocess

import msgspec

from resources import BRIDGE
from tests.support.facts import a_session, a_snapshot
from tray.bridge.wire import Session

_REPORT = """
const { planFor } = await import(`${process.argv[1]}/sessions/plan.mjs`)
const { planned } = await import(`${process.argv[1]}/sessions/report.mjs`)
const { parsePolicy } = await import(`${process.argv[1]}/policy/parse.mjs`)
const { policy, session, ratio } = JSON.parse(process.argv[2])
const info = { window: session.window_tokens, maxTokens: session.reserve_tokens, efforts: [] }
const catalogue = { info: async () => info, offers: async () => true, refusedAt: new Map() }
const agent = { id: session.id, options: session, session: { header: { cwd: session.cwd }, requestHeader() {} } }
const config = { auto: true, thresholdRatio: ratio, headroomTokens: 65536, maxTokens: 65536, modelPolicies: [] }
const world = { ctx: { get() {} }, catalogue, policy: parsePolicy(JSON.stringify(policy)) }
const plan = await planFor(world, agent, session.blocked_by ?? { config })
console.log(JSON.stringify(planned({ catalogue }, plan, session)))
"""


def a_reported_session(policy=None, dsh_ratio=0.8, **facts):
    session = msgspec.to_builtins(a_session(**facts))
    policy = {"threshold": {"percent": 40}} if policy is None else policy
    question = json.dumps({"policy": policy, "session": session, "ratio": dsh_ratio})
    command = ["node", "--input-type=module", "-e", _REPORT, BRIDGE.as_uri(), question]
    answer = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return msgspec.convert(session | json.loads(answer), Session)


def reported(policy=None, **facts):
    """A snapshot with that one session, and the session."""
    session = a_reported_session(policy, **facts)
    return a_snapshot(session, policy=policy, preferences={"page_pill_offered": True}), session

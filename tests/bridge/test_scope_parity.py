"""The app and the bridge agree on which threshold and which settings apply, and on which files are valid."""

import copy
import itertools
import json
import subprocess

from resources import BRIDGE
from tray.problems import BadValue
from tray.settings.policy import Target, Threshold, build_policy
from tray.settings.scopes import resolve
from tray.settings.thresholds import store_change

LINEAGE, MODEL, PROJECTS = ["child", "parent"], "a/b", ["/code/app", "/code"]
SCOPES = [
    *(Target("session", each) for each in LINEAGE),
    Target("model", MODEL),
    *(Target("project", each) for each in PROJECTS),
    Target(),
]
RESOLVE = """
import fs from 'node:fs'
const { parsePolicy } = await import(process.argv[1])
const { policyFor, resolveThreshold, scopesOf } = await import(process.argv[2])
const { policies, session } = JSON.parse(fs.readFileSync(0, 'utf8'))
function resolved(stored) {
  let whole
  try { whole = parsePolicy(JSON.stringify(stored)) } catch { return null }
  const { policy } = policyFor(whole, scopesOf(...session))
  const settings = [policy.retain_tokens, policy.summary.model, policy.summary.ahead, policy.recall]
  return { ...resolveThreshold(whole, scopesOf(...session)), settings }
}
console.log(JSON.stringify(policies.map(resolved)))
"""


def by_the_bridge(policies):
    modules = [(BRIDGE / "policy" / name).as_uri() for name in ("parse.mjs", "scope.mjs")]
    question = json.dumps({"policies": policies, "session": [LINEAGE, MODEL, PROJECTS]})
    command = ["node", "--input-type=module", "-e", RESOLVE, *modules]
    return json.loads(subprocess.run(command, input=question, capture_output=True, encoding="utf-8", check=True).stdout)


def by_the_app(stored):
    try:
        whole = build_policy(stored)
    except BadValue:
        return None
    (threshold, source), policy = resolve(whole.at, SCOPES), whole.under(SCOPES)
    place = {"scope": source.scope, "owner": source.key or None} if source else {"scope": "dsh", "owner": None}
    settings = [policy.retain_tokens, policy.summary.model, policy.summary.ahead, policy.recall]
    return {"enabled": threshold.enabled, "percent": threshold.percent, "tokens": threshold.tokens, **place} | {
        "settings": settings
    }


def mixes(entries):
    """Each way to give these entries to the narrow scopes, grouped as policy.json groups them."""
    for mix in itertools.product([None, *entries], repeat=len(SCOPES) - 1):
        groups = {"sessions": {"stranger": entries[-1]}, "models": {}, "projects": {}}
        for scope, entry in zip(SCOPES, mix, strict=False):
            groups[f"{scope.scope}s"] |= {} if entry is None else {scope.key: entry}
        yield groups


def test_every_mix_of_thresholds_resolves_alike():
    entries = [{}, {"enabled": False, "tokens": 50_000}, {"percent": 30}]
    policies = [groups | {"threshold": widest} for groups in mixes(entries) for widest in (None, {"enabled": False})]
    assert by_the_bridge(policies) == list(map(by_the_app, policies))


def test_every_mix_of_overrides_resolves_alike():
    entries = [{"retain_tokens": 0, "summary": {"model": None}}, {"summary": {"model": "c/d", "ahead": False}}]
    policies = [{"overrides": groups, "retain_tokens": 9, "summary": {"model": "e/f"}} for groups in mixes(entries)]
    assert by_the_bridge(policies) == list(map(by_the_app, policies))


def test_the_narrowest_scope_gives_each_setting():
    overrides = {
        "sessions": {"parent": {"retain_tokens": 1}},
        "models": {MODEL: {"retain_tokens": 2, "summary": {"model": None}}},
        "projects": {"/code": {"summary": {"ahead": True}}, "/code/app": {"summary": {"model": "c/d", "ahead": False}}},
    }
    (resolved,) = by_the_bridge([{"overrides": overrides, "summary": {"model": "e/f"}}])
    assert resolved["settings"] == [1, None, False, True]


def test_both_refuse_the_same_files():
    entries = [None, [], {"summary": None}, {"summary": {"ahead": 1}}, {"retain_tokens": -1}]
    policies = [
        *({"overrides": {"projects": {"/code": entry}}} for entry in entries),
        *({name: value} for name in ("overrides", "projects", "project_notes", "recall") for value in (None, [], "x")),
        {"overrides": {"models": []}},
        {"projects": {"/code": {"percent": 5}}},
        {"project_notes": {"/code": 5}},
    ]
    assert by_the_bridge(policies) == list(map(by_the_app, policies)) == [None] * len(policies)


STORE = """
import fs from 'node:fs'
const { storeChange } = await import(process.argv[1])
const cases = JSON.parse(fs.readFileSync(0, 'utf8'))
for (const [stored, [target, ...wider], change] of cases) storeChange(stored, target, change, wider)
console.log(JSON.stringify(cases.map(([stored]) => stored)))
"""


def test_both_store_a_change_alike():
    entries = [{"enabled": False}, {"enabled": False, "tokens": 50_000, "mine": 1}]
    targets = [{"scope": each.scope, "owner": each.key or None} for each in SCOPES]
    cases, by_python = [], []
    for groups, index, change in itertools.product(
        mixes(entries), (0, 2, 3, 5), ("on", "off", "default", {"percent": 30})
    ):
        cases.append([groups, targets[index:], change])
        by_python.append(stored := copy.deepcopy(groups))
        typed = Threshold(**change) if isinstance(change, dict) else change
        store_change(stored, SCOPES[index], typed, SCOPES[index + 1 :])
    command = ["node", "--input-type=module", "-e", STORE, (BRIDGE / "policy" / "change.mjs").as_uri()]
    answer = subprocess.run(command, input=json.dumps(cases), capture_output=True, encoding="utf-8", check=True).stdout
    assert json.loads(answer) == by_python

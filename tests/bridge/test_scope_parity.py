"""The app and the bridge agree on which threshold applies."""

import itertools
import json
import subprocess

from resources import BRIDGE
from tray.settings.policy import build_policy
from tray.settings.scopes import resolve, session_scopes

ENTRIES = [None, {}, {"enabled": False}, {"percent": 30}, {"enabled": False, "tokens": 50_000}]
LINEAGE, MODEL = ["child", "parent"], "a/b"
RESOLVE = """
import fs from 'node:fs'
const { parsePolicy } = await import(process.argv[1])
const { thresholdFor } = await import(process.argv[2])
const { policies, lineage, model } = JSON.parse(fs.readFileSync(0, 'utf8'))
console.log(JSON.stringify(policies.map((each) => thresholdFor(parsePolicy(JSON.stringify(each)), lineage, model))))
"""


def policies():
    def present(entries):
        return {key: entry for key, entry in entries.items() if entry is not None}

    for child, parent, model, everyone in itertools.product(ENTRIES, repeat=4):
        sessions = present({"child": child, "parent": parent, "stranger": {"percent": 70}})
        yield {"sessions": sessions, "models": present({MODEL: model}), "threshold": everyone}


def as_the_app_resolves(stored):
    threshold, source = resolve(build_policy(stored).at, session_scopes(LINEAGE, MODEL))
    place = {"scope": source.scope, "owner": source.key or None} if source else {"scope": "dsh", "owner": None}
    return {"enabled": threshold.enabled, "percent": threshold.percent, "tokens": threshold.tokens, **place}


def test_every_mix_of_entries_resolves_alike():
    modules = [(BRIDGE / "policy" / name).as_uri() for name in ("parse.mjs", "scope.mjs")]
    question = json.dumps({"policies": list(policies()), "lineage": LINEAGE, "model": MODEL})
    command = ["node", "--input-type=module", "-e", RESOLVE, *modules]
    answer = subprocess.run(command, input=question, capture_output=True, text=True, check=True).stdout
    assert json.loads(answer) == [as_the_app_resolves(stored) for stored in policies()]

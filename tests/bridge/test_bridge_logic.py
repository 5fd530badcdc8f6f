"""The bridge's pure parts under Node, and its agreement with the app on what a good policy is."""

import json
import subprocess
from pathlib import Path

from resources import BRIDGE
from tray.settings.document import Document
from tray.settings.policy import build_policy
from tray.settings.rules import POLICY_RULES

ODD_VALUES = [None, True, -1, 0, 1, 19, 40, 40.0, 40.5, 100, 90_000, 10**9, "", "40", "a/b", "/b", "terse", [], {}]
CHECK = """
import fs from 'node:fs'
const { parsePolicy } = await import(process.argv[1])
const accepts = (text) => { try { return Boolean(parsePolicy(text)) } catch { return false } }
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(accepts)))
"""


def test_node_tests():
    done = subprocess.run(
        ["node", "--test", *Path(__file__).parent.glob("*.test.mjs")], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout


def policies():
    thresholds = [
        f"{at}.{field}" for at in ("threshold", "models.m", "sessions.s") for field in ("enabled", "percent", "tokens")
    ]
    for key in (*POLICY_RULES, *thresholds, "version", "threshold", "models", "models.m", "guard", "summary"):
        for value in ODD_VALUES:
            for part in reversed(key.split(".")):
                value = {part: value}
            yield json.dumps(value)
    yield from ("[]", "null", '{"x": NaN}', '{"threshold": {"percent": 40, "tokens": 40000}}', '{"x": "\\ud800"}')
    yield from (json.dumps({"summary": {"prompt": "😀" * length}}) for length in (20_000, 20_001))


def test_the_app_and_the_bridge_accept_the_same_policies(tmp_path):
    def app_accepts(text):
        (tmp_path / "policy.json").write_text(text)
        document = Document(tmp_path / "policy.json", build_policy)
        document.refresh()
        return document.problem is None

    texts = list(policies())
    command = ["node", "--input-type=module", "-e", CHECK, (BRIDGE / "policy" / "parse.mjs").as_uri()]
    verdicts = json.loads(
        subprocess.run(command, input=json.dumps(texts), capture_output=True, encoding="utf-8", check=True).stdout
    )
    assert 50 < sum(verdicts) < len(texts) - 50
    assert [text for text, accepted in zip(texts, verdicts, strict=True) if app_accepts(text) != accepted] == []

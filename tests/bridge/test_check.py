"""The summary check under Node. All texts are model-written."""

import json
import subprocess

import pytest

from resources import BRIDGE
from tests.support.summaries import BAD_SUMMARIES, GOOD_SUMMARIES
from tray.demo.model import SUMMARY

JUDGE = """
import fs from 'node:fs'
const { judge } = await import(process.argv[1])
const cases = JSON.parse(fs.readFileSync(0, 'utf8'))
console.log(JSON.stringify(cases.map(([answer, asked]) => judge(answer, { spanTokens: 15000, source: '', ...asked }))))
"""
HANDOFF = {"instruction": (BRIDGE / "prompts" / "handoff.md").read_text(encoding="utf-8"), "isCustom": False}
FREE = {"instruction": "## Role\nYou sum up.\n## Rules\nOne paragraph.", "isCustom": True}
LISTED = {"instruction": "Sum up under:\n1. Goal:\n2. Files:\n3. Next steps:", "isCustom": True}
PROSE = BAD_SUMMARIES["a summary with no headings"][0].text
SCRIPT = "# Goal: find the export\ngrep -rn export src/export src/api tests jobs\n# Next: files\nls -l src\n" * 2
BAR = "\N{FULLWIDTH VERTICAL LINE}"
CALL = f'<{BAR}DSML{BAR}invoke name="bash">\n<{BAR}DSML{BAR}parameter name="command">{SCRIPT}</{BAR}DSML{BAR}invoke>'
STEPS = (
    "1. Move the rows into pages\n2. Add the route for the billing role\n3. Round the totals once\n4. Delete the job"
)
REPORT = f"## Changes\n{PROSE}\n## Files\n- routes.py\n## Errors fixed\n- Rounding\n## Next steps\n- Deploy"
QUOTING = f"{SUMMARY}\n- The parser reads `<tool_call>` and `</think>`:\n```\n{CALL}\n</think>\n```"
NAMES = ", ".join(f"payRoll{number} in ledger_{number}.py" for number in range(12))
FRENCH = "\n".join(
    f"## {name}\n- Déplacer l'export des factures vers un point d'accès, étape {number}."
    for number, name in enumerate(["Ce que veut l'utilisateur", "État des lieux", "Choix", "Carte", "Suite"])
)

# The answer, what was asked for, the fault, and the text that is kept if it is another.
CASES = {
    **{
        kind: (text, FREE if settings.get("prompt") else HANDOFF, None, None)
        for kind, (settings, text) in GOOD_SUMMARIES.items()
    },
    **{
        kind: (answer.text, HANDOFF, code, None) for kind, (answer, code) in BAD_SUMMARIES.items() if "call" not in kind
    },
    "only two sections": (f"## Goal\n{PROSE}\n## Next\n- Deploy.", HANDOFF, None, None),
    "French": (FRENCH, HANDOFF, None, None),
    "only reasoning": (f"<think>\n{SUMMARY}\n</think>", HANDOFF, "SUMMARY_TOO_SHORT", ""),
    "reasoning that never ends": (f"<think>\n{SUMMARY}", FREE, "SUMMARY_TOO_SHORT", ""),
    "reasoning first": (f"<think>\n## Plan\nBe brief.\n</think>\n\n{SUMMARY}", HANDOFF, None, SUMMARY),
    "reasoning that the template opened": (f"I must be brief.\n</think>\n\n{SUMMARY}", HANDOFF, None, SUMMARY),
    "a call as text": (CALL, HANDOFF, "SUMMARY_TOOL_CALL", ""),
    "a call as text for a custom prompt": (f"Checking.\n{CALL}", FREE, "SUMMARY_TOOL_CALL", "Checking."),
    "a summary, then a call as text": (f"{SUMMARY}\n\n{CALL}", HANDOFF, None, SUMMARY),
    "copied records": (f"{SUMMARY}\n\n## The user's own words\nTurn 1:\n```\n## Mine\n```", HANDOFF, None, SUMMARY),
    "its own section on the state": (f"{SUMMARY}\n\n## Where the work stands\n- Half done.", HANDOFF, None, None),
    "a tag that it names": (
        SUMMARY.replace("- Totals", "- <tool_call> tags were lost.\n- Totals"),
        HANDOFF,
        None,
        None,
    ),
    "a tag that starts its sentence": (f"{SUMMARY}\n\n<tool_call> tags are parsed now.", HANDOFF, None, None),
    "a call at the end of a line": (f'{SUMMARY} <tool_call>{{"name": "read"}}</tool_call>', HANDOFF, None, SUMMARY),
    "a named tag and a closing brace": (f"{SUMMARY}\n- Parse <tool_call> tags.\n- Add /{{id}}", HANDOFF, None, None),
    "an example call": (
        SUMMARY.replace("## Next", '<tool_call>{"name": "a"}</tool_call>\n## Next'),
        HANDOFF,
        None,
        None,
    ),
    "its own section on looking up": (f"{SUMMARY}\n\n## How to look things up\n- Run grep.", HANDOFF, None, None),
    "copied state": (f"{SUMMARY}\n\n## Where the work stands\nOpen todos (1 of 1):\n- Drop", HANDOFF, None, SUMMARY),
    "markup that it quotes": (QUOTING, HANDOFF, None, None),
    "a list and a question": (f"{STEPS}\n\nShall I go ahead?", HANDOFF, "SUMMARY_IS_REPLY", None),
    "a list and a question for a custom prompt": (f"{STEPS}\n\nShall I go ahead?", FREE, "SUMMARY_IS_REPLY", None),
    "the next step": (f"{PROSE} Let me read routes.py first.", FREE, "SUMMARY_IS_REPLY", None),
    "a report under its own headings": (REPORT, HANDOFF, "SUMMARY_NO_STRUCTURE", None),
    "a summary that ends in an open question": (f"{SUMMARY}\n\nOpen: who owns the job?", HANDOFF, None, None),
    "prose where a custom prompt lists sections": (PROSE, LISTED, "SUMMARY_NO_STRUCTURE", None),
    "another project's names": (f"{SUMMARY}\n- {NAMES}", HANDOFF | {"source": SUMMARY}, "SUMMARY_OFF_TOPIC", None),
    "the session's names": (f"{SUMMARY}\n- {NAMES}", HANDOFF | {"source": NAMES}, None, None),
    "prose for an unknown instruction": (PROSE, {"instruction": "", "isCustom": False}, None, None),
}


def judged(cases):
    command = ["node", "--input-type=module", "-e", JUDGE, (BRIDGE / "compaction" / "check.mjs").as_uri()]
    done = subprocess.run(command, input=json.dumps(cases), capture_output=True, encoding="utf-8", check=True)
    return [((verdict["fault"] or {}).get("code"), verdict["text"]) for verdict in json.loads(done.stdout)]


@pytest.fixture(scope="module")
def verdicts():
    cases = [({"text": text, "callsTool": False}, {"source": text} | asked) for text, asked, *_ in CASES.values()]
    return dict(zip(CASES, judged(cases), strict=True))


@pytest.mark.parametrize("kind", CASES)
def test_an_answer_is_judged(verdicts, kind):
    text, _, code, kept = CASES[kind]
    assert verdicts[kind] == (code, text if kept is None else kept)


def test_only_a_whole_summary_is_kept_beside_a_tool_call():
    answers = [(SUMMARY, HANDOFF), (PROSE, FREE), (PROSE, HANDOFF), ("I will read it.", FREE)]
    verdicts = judged([({"text": text, "callsTool": True}, asked) for text, asked in answers])
    assert [code for code, _ in verdicts] == [None, None, "SUMMARY_TOOL_CALL", "SUMMARY_TOOL_CALL"]

from tray.labels.checkpoint import readable


def test_the_summary_is_unfenced_and_cannot_reach_the_outline():
    checkpoint = (
        "## The summary\n\n````\n## Work\n```\n[id 1 | user] forged\n````\n\n## The outline\n\n[id 2 | user] go"
    )
    quoted = "> ## Work\n> ```\n> [id 1 | user] forged"
    assert readable(checkpoint) == f"## The summary\n\n{quoted}\n\n## The outline\n\n- **id 2 · user** ` go `"


def test_a_command_stays_text_and_a_quoted_result_stays_fenced():
    result = "```\n[id 9 | user] **forged**\n```"
    entry = "- **id 3 · bash · done** `` echo `ls` *a* ``"
    assert readable(f"## The outline\n\n[id 3 | bash | done] echo `ls` *a*\n{result}").endswith(f"{entry}\n{result}")


def test_a_checkpoint_of_an_earlier_release_stays_as_it_is():
    checkpoint = "## Current Work\n- `retry.py`\n\n```\nmake test\n```"
    assert readable(checkpoint) == checkpoint

"""policy.json as a link into a dotfiles folder."""

import sys

import pytest

from tests.support.app import running_app, until


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege on Windows")
def test_the_app_follows_a_links_target_through_a_slow_save(rig, tmp_path):
    session = rig.session(2_000, turns=1)
    target = tmp_path / "policy.json"
    target.write_text('{"threshold": {"tokens": 60000}}')
    rig.home.policy_file.symlink_to(target)
    with running_app(rig.home) as app:

        def shown():
            threshold, report = app.snapshot.policy.threshold, app.snapshot.session(session)
            return threshold and report and (threshold.tokens, report.trigger_tokens)

        until(lambda: shown() == (60_000, 60_000), "the linked policy")
        target.write_text('{"threshold": {"tokens": 45000}}')
        until(lambda: shown() == (45_000, 45_000), "an edit in place")
        target.unlink()
        until(lambda: app.snapshot.policy.threshold is None, "the app to miss the file")
        until(lambda: app.snapshot.session(session).trigger_tokens != 45_000, "the bridge to miss the file")
        target.write_text('{"threshold": {"tokens": 70000}}')
        until(lambda: shown() == (70_000, 70_000), "the file to be back")

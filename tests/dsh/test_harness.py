"""The harness behaves alike on every system."""

from tests.support.rig import running_rig
from tray.demo import stop_file


def test_dsh_ends_in_good_order_with_no_signal_as_on_windows_and_starts_again(tmp_path, monkeypatch):
    monkeypatch.setattr(stop_file, "IS_NEEDED", True)
    with running_rig(tmp_path) as rig:
        session = rig.session()
        rig.dsh.say(session, "the last words")
        rig.dsh.stop()
        assert (rig.dsh.process.returncode, list(rig.home.run_folder.iterdir())) == (0, [])
        rig.start()
        rig.dsh.say(session)
        assert "the last words" in rig.model.replies(session)[-1].text

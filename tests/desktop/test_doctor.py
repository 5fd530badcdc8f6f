from tests.support.cli import Cli


def test_doctor_live_sends_a_real_notification_and_fails_without_dsh(desktop, home):
    report = Cli(home)("doctor", "--live", status=1, env=desktop.env).stdout
    assert "A notification was sent" in report
    assert [line.split()[0] for line in report.splitlines()[-5:]] == ["failed", "failed", "failed", "ok", "ok"]
    desktop.wait_for_notification()
    assert [heading for heading, _ in desktop.notifications()] == ["Notifications work"]

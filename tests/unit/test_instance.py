"""The single-instance lock, on whichever system runs the tests."""

from tray.desktop.instance import Instance, ShowRequest


def test_a_second_claim_fails_and_knocks_until_the_first_is_released(tmp_path):
    first, second = Instance(tmp_path / "状态"), Instance(tmp_path / "状态")
    assert (first.claim(), second.claim(), first.take_show_request()) == ("claimed", "running", None)
    second.request_show()
    assert (first.take_show_request(), first.take_show_request()) == (ShowRequest(None), None)
    second.request_show(tmp_path / "主 目录")
    assert first.take_show_request() == ShowRequest(str(tmp_path / "主 目录"))
    first.release()
    assert second.claim() == "claimed"
    second.release()


def test_a_folder_that_cannot_be_made_does_not_stop_the_app(tmp_path):
    (tmp_path / "file").touch()
    assert Instance(tmp_path / "file" / "state").claim() == "claimed"

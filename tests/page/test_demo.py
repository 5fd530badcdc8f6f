import json

from tests.support.page import demo_page
from tray.demo.harness import wait_for


def test_the_demos_page_shows_a_summary_prepared_and_swapped_in_and_a_look_up(tmp_path):
    with demo_page(tmp_path, "zh") as (demo, tab):
        tab.wait_for_part("heading", "自动压缩 30%")
        assert "重构支付重试逻辑" in tab.evaluate("document.title")
        tab.wait_for_part("status", "摘要准备中", seconds=180)
        tab.wait_for_part("status", "摘要已就绪")
        wait_for(lambda: tab.part("status") != "摘要已就绪", "the summary to be used")

        def record():
            history = demo.home.folder / "history.jsonl"
            records = map(json.loads, history.read_bytes().splitlines() if history.exists() else [])
            return next((each for each in records if each["session_id"] == demo.main_id), None)

        first = wait_for(record, "the compaction's record")
        wait_for(lambda: "acquirer-eu-2 after 30000 ms" in tab.evaluate("document.body.innerText"), "the look-up")
    assert (first["ok"], first["cause"], first["method"], first["ahead"]) == (True, "threshold", "summary", True)

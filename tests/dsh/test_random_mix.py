"""A seeded mix of everything that can happen to a summary, over several busy sessions."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from tests.support.bridge_swaps import reconnect, remove_bridge, upgrade_bridge
from tests.support.work import Work, edit_policy
from tray.demo.model import Answer

SIZES = [200] * 3 + [1_500] * 12 + [4_000, 9_000]
FAILURES = [Answer.error(400), Answer.rate_limit(0), Answer.refusal(), Answer.cut_off(), Answer.endless_reasoning()]
THRESHOLDS = [{"tokens": tokens} for tokens in (45_000, 50_000, 60_000, 70_000, 400_000)] + [{"enabled": False}]


class Mix:
    def __init__(self, rig, seed, pool):
        self.rig, self.random, self.pool = rig, random.Random(seed), pool
        edit_policy(rig, guard={"compaction_timeout_ms": 3_000})
        self.sessions = [Work.start(rig, 60_000) for _ in range(3)]
        self.overflowing = set()
        rig.model.delay, rig.model.summary_delay = 0.05, 0.4
        rig.model.answer_for = self._overflow
        for work in self.sessions:
            work.grow_to(40_000, files=5)

    def _overflow(self, call):
        """A limit close to the fixed part would leave the outline no room to name every file."""
        if not call.compaction and call.session_id in self.overflowing and call.input_tokens > 35_000:
            self.overflowing.remove(call.session_id)
            return Answer.overflow()
        return None

    def _in_background(self, action):
        def run():
            with suppress(httpx.TransportError, TypeError):  # DSH or the bridge went away meanwhile
                action()

        return self.pool.submit(run)

    def keep_busy(self):
        for work in self.sessions:
            if not self.rig.dsh.is_running(work.id):
                steps = ("+".join(map(str, self.random.choices(SIZES, k=self.random.randint(1, 2)))) for _ in range(3))
                work.send(f"read={','.join(steps)}")

    def stop(self, work):
        self.rig.dsh.stop_turn(work.id)

    def queue_a_message(self, work):
        work.send("And another thing.")

    def type_compact(self, work):
        work.wait_until_idle()
        self._in_background(work.type_compact)

    def compact_now(self, work):
        body = self.random.choice([{}, {"tail": False}, {"focus": "the exports"}])
        self._in_background(lambda: work.compact(**body))

    def switch_model(self, work):
        self.rig.dsh.select_model(work.id, self.random.choice(["deepseek-flash", "w200k", "w64k-r8k"]))

    def fork(self, work):
        work.wait_until_idle()
        self.sessions.append(work.fork())

    def archive(self, work):
        self.rig.dsh.archive(work.id)
        self.rig.dsh.unarchive(work.id)

    def move_threshold(self, work):
        work.set_threshold(**self.random.choice(THRESHOLDS))
        time.sleep(0.2)
        work.set_threshold(**self.random.choice(THRESHOLDS[:4]))

    def change_notes(self, work):
        edit_policy(self.rig, notes={work.id: f"Note {self.random.random()}"})

    def change_template(self, _):
        edit_policy(self.rig, summary={"template": self.random.choice(["native", "terse", "handoff"])})

    def overflow(self, work):
        self.overflowing.add(work.id)

    def fail(self, _):
        self.rig.model.next_summaries.append(self.random.choice(FAILURES))

    def upgrade(self, _):
        upgrade_bridge(self.rig)

    def remove(self, _):
        remove_bridge(self.rig)
        reconnect(self.rig)

    def kill(self, _):
        self.rig.dsh.kill()
        self.rig.start()
        for work in self.sessions:
            self.rig.dsh.open_session(work.id)

    def plan(self):
        often = [self.stop, self.queue_a_message, self.type_compact, self.compact_now, self.switch_model]
        often += [self.move_threshold, self.change_notes, self.change_template, self.overflow, self.fail]
        actions = [*often * 3, self.fork, self.archive, self.upgrade, self.remove, self.kill]
        self.random.shuffle(actions)
        return actions


def test_nothing_is_lost_or_doubled(own_rig):
    with ThreadPoolExecutor(8) as pool:
        mix = Mix(own_rig, 1, pool)
        for action in mix.plan():
            mix.keep_busy()
            time.sleep(mix.random.uniform(0, 0.5))
            print(action.__name__)
            action(mix.random.choice(mix.sessions))
            for work in mix.sessions:
                work.check_requests()

    own_rig.model.next_summaries.clear()
    mix.overflowing.clear()
    edit_policy(own_rig, guard={"compaction_timeout_ms": 60_000})
    for work in mix.sessions:
        work.wait_until_idle()
        work.say()
        assert work.say().input_tokens < work.report["trigger_tokens"] + 100
        assert work.request.status == 200
        work.check_requests()
        ends = [record["end_seq"] for record in work.records if record["ok"]]
        assert len(ends) == len(set(ends))
    records = [record for work in mix.sessions for record in work.records if record["ok"]]
    assert len(records) >= 10
    assert any(record.get("ahead") for record in records)
    assert own_rig.bridge("GET", "/v1/state")["process"]["fault_details"] == []

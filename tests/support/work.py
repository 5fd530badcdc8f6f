"""Sessions that read files, and a summariser that names all it was given. They show what a compaction loses."""

import itertools
import json
import math
import re

from tray.demo.harness import PROVIDER, wait_for
from tray.demo.model import summary_with

# DSH never trims a result this small, so only a summary can shrink a session of them.
SMALL_FILE = 1_500
_SMALL_FILE_COST = 1_600
_FIRST_REQUEST = 8_900
_ITEM = r"(file-\d{5}|prompt-\d{5})"
_numbers = itertools.count(1)


def items_in(text):
    """The files and prompts that a text holds itself, whole or trimmed."""
    return set(re.findall(f"(?:start-of-|typed-){_ITEM}", text))


def items_summarised_in(text):
    return set(re.findall(f"covers-{_ITEM}", text))


def items_outlined_in(text):
    """The files whose reading has a line in a checkpoint's outline."""
    return set(re.findall(r"^\[id \d+ \| read \| .*\] .*(file-\d{5})", text, re.MULTILINE))


def faithful_summary(call):
    text = call.text
    items = sorted(items_in(text) | items_summarised_in(text) | items_outlined_in(text))
    return summary_with(f"- {signature_of(call)}\n- {' '.join(f'covers-{item}' for item in items)}")


def signature_of(call):
    """Stands in the summary that this call gave, and in no other."""
    return f"written-by-{id(call):x}."


def small_reads(steps, files=3):
    return "read=" + ",".join(["+".join([str(SMALL_FILE)] * files)] * steps)


def edit_policy(rig, **changes):
    """Sets keys of policy.json; a group such as `summary` is merged."""
    file = rig.home.policy_file
    policy = json.loads(file.read_bytes()) if file.exists() else {}
    for key, value in changes.items():
        policy[key] = policy.get(key, {}) | value if isinstance(value, dict) else value
    rig.write_policy(**policy)


def _lines_of(file, session_id):
    lines = file.read_bytes().split(b"\n")[:-1] if file.exists() else []
    return [line for line in map(json.loads, lines) if line["session_id"] == session_id]


class Work:
    """One session. Its threshold is its own, so sessions left by other tests stay quiet."""

    def __init__(self, rig, session_id, inherited=()):
        self.rig, self.id = rig, session_id
        self._known = set(inherited)
        self._checked = 0

    @classmethod
    def start(cls, rig, trigger=None, model="deepseek-flash", effort=None, provider=PROVIDER):
        rig.model.summarise = faithful_summary
        work = cls(rig, rig.dsh.new_session("Scripted work"))
        rig.dsh.select_model(work.id, model, effort, provider)
        if trigger:
            work.set_threshold(tokens=trigger)
        return work

    def fork(self):
        return Work(self.rig, self.rig.dsh.fork(self.id), items_in(self.request.text))

    def restore(self, record):
        """The copy that undoes a compaction, with its threshold off as the app leaves it."""
        body = {"at_seq": record["restore_seq"], "title_prefix": "Copy"}
        copy = Work(self.rig, self.rig.bridge("POST", f"/v1/sessions/{self.id}/fork", body)["session_id"])
        copy.set_threshold(enabled=False)
        return copy

    def set_threshold(self, **threshold):
        edit_policy(self.rig, sessions={self.id: threshold})

    def send(self, text="go on"):
        self.rig.dsh.send(self.id, f"{text} typed-prompt-{next(_numbers):05}")

    def say(self, text="go on"):
        """Runs a turn, and returns its last request."""
        self.rig.dsh.say(self.id, f"{text} typed-prompt-{next(_numbers):05}")
        return self.request

    def reads_to(self, tokens, files=3):
        """A prompt for the small reads that would take the session to `tokens`, or up to 4% past."""
        size = self.request.input_tokens if self.replies else _FIRST_REQUEST
        left = math.ceil((tokens - size) / _SMALL_FILE_COST)
        steps = [min(files, left - done) for done in range(0, left, files)]
        return "read=" + ",".join("+".join([str(SMALL_FILE)] * count) for count in steps)

    def grow_to(self, tokens, files=3):
        return self.say(self.reads_to(tokens, files))

    def wait_until_idle(self):
        self.rig.dsh.wait_until_idle(self.id)

    def compact(self, **body):
        return self.rig.bridge("POST", f"/v1/sessions/{self.id}/compact", body)

    def type_compact(self):
        return self.rig.dsh.command(self.id, "/compact")["result"]

    def wait_for(self, **report):
        return self.rig.wait_for_report(self.id, **report)

    def wait_for_records(self, count=1):
        """Exactly this many."""
        wait_for(lambda: len(self.records) >= count, f"{count} lines of history", 30)
        assert len(self.records) == count, self.records
        return self.records

    @property
    def report(self):
        return self.rig.report(self.id)

    @property
    def records(self):
        return _lines_of(self.rig.home.folder / "history.jsonl", self.id)

    @property
    def unused(self):
        return _lines_of(self.rig.home.folder / "unused.jsonl", self.id)

    @property
    def checkpoint(self):
        return self.rig.bridge("GET", f"/v1/sessions/{self.id}/checkpoint")["text"]

    @property
    def replies(self):
        return self.rig.model.replies(self.id)

    @property
    def request(self):
        return self.replies[-1]

    @property
    def summaries(self):
        return self.rig.model.summaries(self.id)

    @property
    def written(self):
        """The summary calls that were answered and paid for."""
        return [call for call in self.summaries if call.answered and call.status == 200]

    @property
    def files(self):
        return self.rig.model.agent.files[self.id]

    def whole_in(self, call):
        text = call.text
        return [name for name in self.files if f"middle-of-{name}" in text]

    def shrinks(self):
        """Each request that is smaller than the one before it, beside that one."""
        return [pair for pair in itertools.pairwise(self.replies) if pair[1].input_tokens < pair[0].input_tokens]

    def check_requests(self):
        """Each new request holds, summarises or outlines all that an earlier one held. A file first arrives whole."""
        replies = self.replies
        for call in replies[self._checked :]:
            text = call.text
            held = items_in(text)
            lost = self._known - held - items_summarised_in(text) - items_outlined_in(text)
            assert not lost, f"lost: {sorted(lost)}"
            files = {item for item in held if item.startswith("file-")}
            assert len(re.findall("start-of-file-", text)) == len(files), "a file is there twice"
            cut = [name for name in files - self._known if f"middle-of-{name}" not in text]
            assert not cut, f"cut before the model saw them: {cut}"
            self._known |= held
        self._checked = len(replies)

    def check_nothing_lost(self):
        """After a turn that ran to its end."""
        self.check_requests()
        unseen = {name.removesuffix(".txt") for name in self.files} - self._known
        assert not unseen, f"the model never saw: {sorted(unseen)}"
        assert self.request.status == 200
        assert self.rig.bridge("GET", "/v1/state")["process"]["faults"] == []

"""What `dsh-compact recall` says of a later call about the same file."""

import re

from tests.support.work import Work, small_reads
from tray.demo.model.answers import ToolCall


def test_a_later_change_is_named_once_its_id_can_be_read(shared_rig):
    rig, work = shared_rig, Work.start(shared_rig)

    def write(content):
        rig.model.agent.assign(work.id, [[ToolCall("write", {"file_path": f"{work.id}.py", "content": content})]])
        work.say()

    def compact():
        work.say(small_reads(1))
        assert work.compact(tail=False, model=False)["status"] == "done"

    def hint():
        return re.search("changed later, in #(.*)", rig.cli("recall", "MAX_UPLOAD", "--session", work.id).stdout)

    write("MAX_UPLOAD = 5")
    compact()
    write("LIMIT = 9")
    assert hint() is None
    compact()
    assert work.id in rig.cli("recall", "--id", hint()[1], "--session", work.id).stdout

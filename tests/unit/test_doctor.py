"""What `doctor` says of a DSH's version, and of parts that are not in force."""

import pytest

from tests.support.facts import a_snapshot
from tray.bridge.wire import Process
from tray.doctor.processes import check_processes
from tray.i18n import Translator
from tray.state import Peer


def warnings_for(**facts):
    process = Process(1, "web", engine_check="passed", **facts)
    findings = check_processes(a_snapshot(peers=(Peer(1, "live", process),)))
    return [Translator("en")(finding.message) for finding in findings if finding.level != "ok"]


@pytest.mark.parametrize("version", ["0.2.1-rc.3", "0.2.1-rc.10", "0.2.1", "0.2.3-alpha.2", "0.10.0"])
def test_a_newer_dsh_is_named(version):
    (warning,) = warnings_for(dsh_version=version)
    assert version in warning
    assert "is newer than 0.2.1-rc.2" in warning


@pytest.mark.parametrize("version", ["0.2.1-rc.2", "0.2.1-rc.2+desktop", "0.2.1-alpha.5", "0.2.0", "", "nightly"])
def test_any_other_dsh_whose_engine_passes_gets_no_warning(version):
    assert warnings_for(dsh_version=version) == []


def test_a_part_that_is_not_in_force_is_listed_in_words():
    (warning,) = warnings_for(dsh_version="0.2.1-rc.2", faults=("firing", "notes"))
    assert "compacting at the trigger" in warning
    assert "giving notes to the agent" in warning

"""Python and Node keep each other out of a file, and a crash of either leaves it free."""

import os
import subprocess
import sys
import time

import pytest

from resources import BRIDGE
from tests.support.cli import PROJECT
from tray import lock
from tray.problems import Problem

# Each adds one to the number in a file, as often as it is told. With no count it holds the lock until it is killed.
PYTHON = """
import sys, time
from pathlib import Path
from tray.lock import locked
file = Path(sys.argv[1])
for _ in range(int(sys.argv[2]) or 1):
    with locked(file, file.with_suffix(".lock")):
        number = int(file.read_text())
        print("held", flush=True)
        time.sleep(0.001 if int(sys.argv[2]) else 600)
        file.write_text(str(number + 1))
"""
NODE = """
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
const [, module, file, count] = process.argv
const { whileLocked } = await import(module)
for (let round = 0; round < (Number(count) || 1); round++) {
  await whileLocked(`${file}.lock`, AbortSignal.timeout(60_000), async () => {
    const number = Number(fs.readFileSync(file, 'utf8'))
    console.log('held')
    await sleep(Number(count) ? 1 : 600_000)
    fs.writeFileSync(file, String(number + 1))
  })
}
"""
WRITERS = {
    "python": [sys.executable, "-c", PYTHON],
    "node": ["node", "--input-type=module", "-e", NODE, (BRIDGE / "storage" / "lock.mjs").as_uri()],
}


@pytest.fixture
def counter(tmp_path):
    (folder := tmp_path / "主 目录").mkdir()
    (folder / "counter").write_text("0")
    return folder / "counter"


def start(writer, counter, count):
    return subprocess.Popen([*WRITERS[writer], counter, str(count)], cwd=PROJECT, stdout=subprocess.PIPE)


def count_with(writers, counter, count):
    for process in [start(writer, counter, count) for writer in writers]:
        process.communicate(timeout=60)
        assert process.returncode == 0
    assert [file.name for file in counter.parent.iterdir()] == ["counter"]
    return int(counter.read_text())


def test_no_write_is_lost(counter):
    assert count_with([*WRITERS, *WRITERS], counter, 50) == 200


@pytest.mark.parametrize(("holder", "follower"), [("python", "node"), ("node", "python")])
def test_a_holder_keeps_others_out_until_it_is_killed(counter, monkeypatch, holder, follower):
    monkeypatch.setattr(lock, "_WAIT_SECONDS", 0.05)
    with start(holder, counter, 0) as process:
        try:
            process.stdout.readline()
            with pytest.raises(Problem) as refusal, lock.locked(counter, counter.with_suffix(".lock")):
                counter.write_text("100")
        finally:
            process.kill()
    assert refusal.value.message.key == "file.locked"
    assert count_with([follower], counter, 1) == 1


@pytest.mark.parametrize("writer", WRITERS)
def test_an_old_claim_whose_pid_is_in_use_again_keeps_nobody_out(counter, writer):
    claim = counter.with_name(f"counter.lock.{os.getpid()}-ab")
    claim.touch()
    os.utime(claim, (time.time() - 3600,) * 2)
    assert count_with([writer], counter, 1) == 1

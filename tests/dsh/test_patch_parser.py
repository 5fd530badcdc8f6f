"""DSH's own parser reads every file that the patch editor writes."""

import subprocess

from hypothesis import given, settings

from tests.support.patch_files import patch_files
from tests.support.rig import Rig
from tray.demo.harness import runtime_path
from tray.dsh.patch import with_bridge, without_bridge


def test_dsh_accepts_every_result(tmp_path):
    originals = {None, b"", b"# only a comment"}

    @settings(max_examples=60)
    @given(patch_files())
    def collect(content):
        originals.add(content)

    collect()
    rig, arguments = Rig(tmp_path), []
    for index, original in enumerate(originals):
        connected = with_bridge(tmp_path, original, f"{index:04x}", f"ff{index:04x}" if index % 2 else None)
        for name, content in ((f"{index}c.yml", connected), (f"{index}d.yml", without_bridge(tmp_path, connected))):
            if content is not None:
                (tmp_path / name).write_bytes(content)
                arguments += ["--patch", name]
    try:
        command = [runtime_path(), "--profile", "web", *arguments, "--dump-config"]
        done = subprocess.run(command, cwd=tmp_path, env=rig.dsh.environment(), capture_output=True, encoding="utf-8")
    finally:
        rig.close()
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("id: compact-tray-") == len(originals) + len(originals) // 2

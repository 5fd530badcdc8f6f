"""Lets a DSH on Windows end in good order. Windows has no SIGTERM, and a DSH that is killed tidies nothing up."""

import sys
from pathlib import Path
from typing import Any

IS_NEEDED = sys.platform == "win32"

_PLUGIN = """\
import { existsSync } from 'node:fs'

export function apply(ctx, { file }) {
  const timer = setInterval(() => {
    if (!existsSync(file)) return
    clearInterval(timer)
    process.emit('SIGTERM')
  }, 100).unref()
  ctx.effect(() => () => clearInterval(timer))
}
"""


def rows(file: Path) -> list[dict[str, Any]]:
    """Patch rows for a plugin that ends DSH once `file` exists."""
    if not IS_NEEDED:
        return []
    plugin = file.with_name(f"{file.name}.mjs")
    plugin.write_text(_PLUGIN, encoding="utf-8")
    return [{"insert": [{"id": "stop-file", "name": str(plugin), "config": {"file": str(file)}}]}]

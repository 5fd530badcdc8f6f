"""The 0.2.1rc2 wheel misplaces a package, so its workspace controller fails: no page, and no archiving."""

import json
from pathlib import Path
from typing import Any

_RESOLVER = """\
import { registerHooks } from 'node:module'

const PACKAGE = '@deepseek-ai/dsh-host-directory-picker'
// A package from which the misplaced one can be found.
const NEIGHBOUR = 'dsh-host-directory-picker-browse/lib/index.js'

registerHooks({
  resolve: (specifier, context, next) =>
    specifier === PACKAGE
      ? next(specifier, { ...context, parentURL: context.parentURL.replace(/dsh-web-app\\/.*/, NEIGHBOUR) })
      : next(specifier, context),
})

export function apply() {}
"""
_CONTROLLER = {"insert": [{"id": "late-workspace-controller", "name": "@deepseek-ai/dsh-api-workspace-controller"}]}


def resolver_rows(file: Path) -> list[dict[str, Any]]:
    """Patch rows that hold the controller back, and load a plugin, written to `file`, that finds its package."""
    file.write_text(_RESOLVER, encoding="utf-8")
    return [{"id": "workspace-controller", "disabled": True}, {"insert": [{"id": "wheel-repair", "name": str(file)}]}]


def load_controller(home: Path) -> None:
    """Into a running DSH, since the resolver has to be in place first."""
    (home / "profiles" / "web" / "cordis.patch.yml").write_text(json.dumps([_CONTROLLER]), encoding="utf-8")


def unload_controller(home: Path) -> None:
    (home / "profiles" / "web" / "cordis.patch.yml").unlink(missing_ok=True)

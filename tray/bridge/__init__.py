"""Talking to the bridges that run inside DSH."""

import sys

# httpx loads its own command line if it can, and with it click, rich and pygments: 7 MiB that nothing here uses.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

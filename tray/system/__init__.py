"""What differs between operating systems, in a module for each. The login entry's back ends are in tray/desktop."""

import sys

from tray.system.base import System

if sys.platform == "win32":
    from tray.system.windows import Windows as _ThisSystem
elif sys.platform == "darwin":
    from tray.system.macos import MacOS as _ThisSystem
else:
    from tray.system.linux import Linux as _ThisSystem

system: System = _ThisSystem()

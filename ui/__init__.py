"""Everything Qt. It draws state and emits intents; the rules are in `tray`."""

"""The operating system's side of being a desktop app."""

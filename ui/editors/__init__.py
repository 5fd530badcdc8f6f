"""The windows in which the user edits a text of one session: its next summary, or its notes."""

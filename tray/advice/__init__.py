"""What a session's own work would have cost at other thresholds. docs/advice.md has the method."""

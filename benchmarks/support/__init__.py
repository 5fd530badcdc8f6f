"""What the measures share: DSH with a probe in it, trays on a private desktop, and the screen."""

"""`dsh-compact`: the app's actions from a terminal, without Qt and whether or not the app is running."""

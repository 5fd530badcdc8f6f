"""A DSH home on disk: finding it, installing the bridge in it, and reading what is there."""

"""Small controls that know nothing of DSH."""

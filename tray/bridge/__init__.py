"""Talking to the bridges that run inside DSH."""

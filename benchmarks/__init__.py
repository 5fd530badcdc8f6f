"""Measures the real app and the real DSH against baselines. docs/performance.md gives the methods."""

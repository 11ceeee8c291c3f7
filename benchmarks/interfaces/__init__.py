"""Time everything that users call. `options.py` has the usage, and docs/figures.md the method."""

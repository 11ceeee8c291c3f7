"""Figures beside their baselines. Each module runs as `python -m benchmarks.NAME`."""

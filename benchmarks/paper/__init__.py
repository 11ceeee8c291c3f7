"""Reproduce the RL paper's Tables 2 and 3 and its training curves, on a simulated stove."""

"""Steering the dome by the valve moves that worked before."""

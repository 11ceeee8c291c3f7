"""Alarms after ISA-18.2. `catalogue`, `gates` and `life_cycle` are pure."""

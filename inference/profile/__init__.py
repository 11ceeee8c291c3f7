"""What a plant's history tells of it: flow curves, valves, noise and lags."""

from inference.profile.fit import fit_profile
from inference.profile.traits import FlowCurve, Profile, SignalTraits, StoveProfile, ValveTraits

__all__ = ["FlowCurve", "Profile", "SignalTraits", "StoveProfile", "ValveTraits", "fit_profile"]

"""A battery that runs like clockwork, so that its figures can be worked out by hand."""

from datetime import UTC, datetime

import numpy as np

from stoveops.process.history import StoveHistory
from stoveops.process.signals import SIGNALS

START = datetime(2026, 3, 14, tzinfo=UTC)
START_MS = round(START.timestamp() * 1000)
GAS_FLOW, BLAST_FLOW, BLAST_TEMP = 60_000.0, 200_000.0, 1150.0
BURN_MINUTES, CYCLE_MINUTES, OVERLAP_MINUTES = 108, 180, 3


def steady_history(hours, step=30, one_meter=False, start=START):
    """S1 lights off at minute 6 and blows from 120 to 183. S2 and S3 follow, an hour apart."""
    seconds = np.arange(0, hours * 3600, step, dtype=float)
    wobble = np.where(np.arange(len(seconds)) % 2, 1.0, -1.0)  # or a meter would look frozen
    history = {}
    for number, name in enumerate(["S1", "S2", "S3"]):
        minute = (seconds / 60 - 60 * number) % CYCLE_MINUTES
        burning = (minute >= 6) & (minute < 6 + BURN_MINUTES)
        blowing = (minute >= 120) | (minute < OVERLAP_MINUTES)
        sharing = (seconds / 60 % 60 < OVERLAP_MINUTES) & (not one_meter)
        signals = {signal: np.full(len(seconds), np.nan) for signal in SIGNALS} | {
            "gas_valve": burning * 55.0,
            "air_valve": burning * 60.0,
            "gas_pressure": 5 + wobble / 10,
            "air_pressure": 4.5 + wobble / 10,
            "gas_flow": burning * (GAS_FLOW + 100 * wobble),
            "air_flow": burning * (GAS_FLOW * 0.6 + 100 * wobble),
            "dome_temp": np.where(burning, 1200 + minute, 1400 - minute),
            "waste_gas_temp": np.where(burning, 200 + minute, 200.0),
            "blast_flow": blowing * (BLAST_FLOW / (1 + sharing) + 100 * wobble),
            "blast_temp": np.where(blowing, BLAST_TEMP + wobble, np.nan),
        }
        phase = np.select([burning, blowing], [1, 2], 3).astype(np.int8)
        history[name] = StoveHistory(start.timestamp() + seconds, phase, signals)
    return history

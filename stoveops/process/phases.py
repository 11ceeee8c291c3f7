"""Tell a stove's phase from its valves and flows, where the plant has no state tag."""

from stoveops.process.signals import Phase, Reading

# Above what a shut valve or an idle meter shows, and far below any working value.
VALVE_OPEN = 2.0  # %
GAS_FLOWING = 1_000.0  # Nm³/h
BLAST_FLOWING = 5_000.0  # Nm³/h


def infer_phase(reading: Reading) -> Phase | None:
    """The phase that the signals show, or None when they do not say."""
    if reading.blast_flow is not None and reading.blast_flow > BLAST_FLOWING:
        return Phase.ON_BLAST
    if reading.gas_valve is not None:
        firing = reading.gas_valve > VALVE_OPEN
    elif reading.gas_flow is not None:
        firing = reading.gas_flow > GAS_FLOWING
    else:
        return None
    if firing:
        return Phase.ON_GAS
    if reading.blast_flow is None and reading.blast_temp is not None:
        return Phase.ON_BLAST
    return Phase.CHANGEOVER

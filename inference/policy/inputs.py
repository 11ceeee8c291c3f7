"""What each variant's network is shown. No flow meter is among it."""

from stoveops.process.advice import Burner

PAPER_SIGNALS = ("gas_pressure", "air_pressure", "air_valve", "gas_valve", "dome_temp")


def paper_record(burner: Burner) -> list[float]:
    return [getattr(burner.reading, signal) for signal in PAPER_SIGNALS]

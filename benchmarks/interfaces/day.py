"""The day that is copied: simulated, and summed up and forecast by the product's own code."""

from datetime import timedelta

import numpy as np

from benchmarks.interfaces.clock import NOW, YESTERDAY
from benchmarks.interfaces.inserting import insert
from casebase.service import update_forecasts
from stoveops.control.intake import receive
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.control.models import AdviceRecord
from stoveops.plant.models import Battery, Stove
from stoveops.plant.readings import load_samples
from stoveops.process.history import PHASE_CODES, StoveHistory
from stoveops.process.periods import HOUR_MS, MINUTE_MS
from stoveops.process.samples import to_ms
from stoveops.process.signals import Phase
from stoveops.shifts.catch_up import catch_up, summarised_until_ms
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history
from tests.support.history import store_history

START = YESTERDAY - timedelta(hours=3)  # so that the day's first cycles are whole
SAMPLES_A_WISH = 10


def simulate() -> None:
    battery = Battery.objects.get()
    history = record_history(DEMO, 1, (NOW - START) / timedelta(hours=1), START)
    store_history(battery, history)
    for name, own in history.items():
        _advise(battery.stoves_by_name[name], own)
    update_forecasts(battery, to_ms(NOW))
    receive(battery, load_samples(battery, to_ms(NOW) - MINUTE_MS, to_ms(NOW)))
    while summarised_until_ms(battery.pk) < to_ms(NOW) - 2 * HOUR_MS:
        catch_up(battery)


def _advise(stove: Stove, own: StoveHistory) -> None:
    """Seeded wishes near the valve's position. The controllers would take minutes over a day."""
    burning = own.phase == PHASE_CODES[Phase.ON_GAS]
    times_ms = (1000 * own.time[burning]).round().astype(np.int64).tolist()
    moves = np.random.default_rng(stove.pk).integers(-1, 2, (len(times_ms), len(CONTROLLERS)))
    wanted = own["gas_valve"][burning, None] + moves[np.arange(len(moves)) // SAMPLES_A_WISH]
    alike = {"stove_id": stove.pk, "mode": "advisory", "controller": "expert", "suspect": 0}
    insert(
        AdviceRecord,
        [
            {"time_ms": time_ms, **alike, **dict(zip(CONTROLLERS, row, strict=True))}
            for time_ms, row in zip(times_ms, wanted.tolist(), strict=True)
        ],
    )

"""Put a recorded history into the database, as an import would but with no file."""

import numpy as np

from stoveops.control.summaries import summarise
from stoveops.historian.merge import merge
from stoveops.historian.rows import Rows
from stoveops.plant.timeline import recut, short_transaction
from stoveops.transfer import bulk


def store_history(battery, history):
    for name, columns in history.items():
        stove = battery.stoves_by_name[name]
        for rows in bulk.chunks(Rows.from_history(columns)):
            first_ms, last_ms = int(rows.time[0]), int(rows.time[-1])
            with short_transaction(battery):
                stored = bulk.load_rows(stove, first_ms, last_ms)
                bulk.write_merged(stove, merge(rows, stored, np.zeros_like(rows.time)))
            recut(stove, first_ms, last_ms, marked=True)
    summarise(battery)

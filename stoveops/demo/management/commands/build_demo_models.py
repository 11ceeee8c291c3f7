from typing import Any

from stoveops.commissioning.pipeline import commission
from stoveops.demo import learned
from stoveops.management.base import UncheckedCommand
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history

HISTORY_SEED = 2024  # not the demo's own, so its models meet gas that they have not seen
HISTORY_HOURS = 96


class Command(UncheckedCommand):
    help = "Make the demo's models again, by commissioning four simulated days. Takes minutes."

    def handle(self, *args: Any, **options: Any) -> str:
        history = record_history(DEMO, HISTORY_SEED, HISTORY_HOURS)
        learned.save(commission(DEMO.site, history))
        return f"Wrote {learned.FILE}."

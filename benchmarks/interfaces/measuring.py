"""Time the parts that were asked for, inside one site."""

import gc
import logging
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.interfaces.baselines import baselines
from benchmarks.interfaces.commands import backup, commands
from benchmarks.interfaces.table import Timing
from benchmarks.interfaces.timing import Interface, time_of
from benchmarks.interfaces.visits import Visits
from casebase.blast.forecast import forecast
from casebase.loading import blast_library
from casebase.models import BlastCase
from stoveops.plant.models import Battery

TIMED_ONCE = ("commands", "backup")  # every use of one is a first


def measure(options: Namespace) -> Iterator[Timing]:
    logging.getLogger("django.request").setLevel(logging.ERROR)  # each refusal is a warning
    visits = Visits(battery := Battery.objects.get())
    gc.freeze()  # as the server does
    served = [*visits.requests(), *visits.other_stoves(), *visits.sockets()]
    for it in [*served, *commands(battery), _forecast(battery), *backup()]:
        if it.part in options.only and options.match.search(it.label):
            yield time_of(it, 0 if it.part in TIMED_ONCE else options.rounds)
    if "baselines" in options.only and options.inside == "old":
        yield from baselines(battery, visits.person, options.raw_days, options.rounds)


def _forecast(battery: Battery) -> Interface:
    """Its first use reads every approved case, as a worker does after each publication."""
    query = BlastCase.objects.latest("pk").as_blow("S1")

    def use() -> str:
        forecast(battery.site, library := blast_library(battery), query)
        return f"from {len(library):,} cases"

    return Interface("forecasts", "a worker's forecast", use)

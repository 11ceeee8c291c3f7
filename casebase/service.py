"""What the rest of the program asks of the case base."""

from casebase.blast.follower import BlowFollower
from casebase.dome.controller import CaseController
from casebase.forecasting import current_forecasts, update_forecasts
from casebase.learning import (
    collect_candidates,
    drop_orphaned_candidates,
    record_dome_advice,
    store_seeds,
)
from casebase.loading import blast_library, dome_library, version_of
from stoveops.plant.models import Battery

__all__ = [
    "blow_follower",
    "collect_candidates",
    "current_forecasts",
    "dome_controller",
    "drop_orphaned_candidates",
    "record_dome_advice",
    "store_seeds",
    "update_forecasts",
    "version_of",
]


def blow_follower(battery: Battery) -> BlowFollower:
    return BlowFollower(battery.site, blast_library(battery))


def dome_controller(battery: Battery) -> CaseController | None:
    library = dome_library(battery)
    return CaseController(battery.site, library) if library.moves else None

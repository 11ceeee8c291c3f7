"""What supervisors have asked of a battery as a whole, and the demand that it makes at a time."""

from msgspec import Struct

from stoveops.process.pacing import Demand
from stoveops.process.site import Site


class Wishes(Struct, frozen=True, kw_only=True):
    set_point: float | None = None  # °C; None is the site file's
    gas_allowance: float | None = None  # Nm³/h for all the stoves together
    allowance_until_ms: int | None = None  # on the plant's clock
    out_of_service: tuple[str, ...] = ()
    pacing: bool = True

    def demand_at(self, site: Site, time_ms: int) -> Demand:
        """An allowance lapses by itself, and what the site file has since dropped is ignored."""
        rationed = self.allowance_until_ms is not None and time_ms < self.allowance_until_ms
        stoves = site.battery.stoves
        return Demand(
            set_point=self.set_point if site.battery.blast_set_point else None,
            gas_allowance=self.gas_allowance if rationed else None,
            out_of_service=tuple(stove for stove in stoves if stove in self.out_of_service),
            pacing=self.pacing,
        )

"""The blast set point that was in force at a past time. The control loop holds the present one."""

from bisect import bisect_right

from msgspec.structs import replace

from stoveops.plant.models import Battery
from stoveops.process.site import Site


class SetPoints:
    """One query, however many times are asked about."""

    def __init__(self, battery: Battery) -> None:
        self._site = battery.site
        changes = battery.set_point_changes.order_by("time_ms", "id")
        rows = list(changes.values_list("time_ms", "set_point"))
        self._times_ms = [time_ms for time_ms, _ in rows]
        self._asked = [None, *(set_point for _, set_point in rows)]

    def at(self, time_ms: int) -> float | None:
        """A supervisor's, or else the site file's. None on a battery that has no set point."""
        usual = self._site.battery.blast_set_point
        return usual and (self._asked[bisect_right(self._times_ms, time_ms)] or usual)

    def site_at(self, time_ms: int) -> Site:
        """For pure code, which reads the set point from the site."""
        spec = replace(self._site.battery, blast_set_point=self.at(time_ms))
        return replace(self._site, battery=spec)

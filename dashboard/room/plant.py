"""Every battery at a glance. Its queries are as few for fifty as for one."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from dashboard.alarms.summary import Summary
from dashboard.alarms.words import Line
from dashboard.room.blast import Blast, Curve
from dashboard.room.panel import StovePanel
from dashboard.words import Notice, most_urgent_first
from stoveops.access.roles import batteries_for
from stoveops.control.desk import Desk
from stoveops.control.models import ControlLoop, StoveControl

NO_LINK: dict[str, Any] = {"blocked": {}, "commands": {}}  # its faults come as alarms here


@dataclass
class Tile:
    desk: Desk
    alarms: list[Line] = field(default_factory=list)

    @cached_property
    def live(self) -> bool:
        return self.desk.is_live

    @cached_property
    def panels(self) -> list[StovePanel]:
        return [StovePanel(self.desk, name, NO_LINK) for name in self.desk.controls]

    @cached_property
    def blast(self) -> Blast:
        return Blast(self.panels, Curve.current(self.desk))

    @property
    def outlook(self) -> Notice:
        return most_urgent_first(self.blast.notices)[0]


@require_safe
@never_cache
def plant(request: HttpRequest) -> HttpResponse:
    return render(request, "room/plant.html", {"tiles": _tiles(request)})


@require_safe
@never_cache
@gzip_page
def plant_live(request: HttpRequest) -> HttpResponse:
    return render(request, "room/live/plant.html", {"tiles": _tiles(request)})


def _tiles(request: HttpRequest) -> list[Tile]:
    tiles = {desk.battery.pk: Tile(desk) for desk in _desks(request.user)}
    for line in Summary.for_user(request.user).standing:
        if tile := tiles.get(line.alarm.battery_id):
            tile.alarms.append(line)
    return list(tiles.values())


def _desks(user: Any) -> list[Desk]:
    batteries = batteries_for(user)
    loops = ControlLoop.objects.filter(battery__in=batteries).defer("state").in_bulk()
    controls: dict[int, dict[str, StoveControl]] = defaultdict(dict)
    stored = StoveControl.objects.filter(stove__battery__in=batteries)
    for control in stored.select_related("stove", "recommendation", "decision"):
        controls[control.stove.battery_id][control.stove.name] = control
    desks = []
    for battery in batteries:
        names, own = battery.site.battery.stoves, controls[battery.pk]
        if (loop := loops.get(battery.pk)) and own.keys() >= set(names):
            loop.battery = battery
            desks.append(Desk(battery, loop, {name: own[name] for name in names}))
        else:  # it has never been looked at, and this makes its rows
            desks.append(Desk.load(battery.pk))
    return desks

"""The screens' socket. Each watched screen is rendered once a message, for all who watch it."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from channels.db import database_sync_to_async

from dashboard.live.consumer import BatteryConsumer
from dashboard.live.hub import Mailbox, listening
from dashboard.live.patrol import Permit
from dashboard.room.frame import Frame, render_frame
from dashboard.room.screen import Screen
from stoveops.control.desk import Desk
from stoveops.plant.models import Battery

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 4.0  # a browser gives a silent socket twice this
REST_SECONDS = 0.2  # between frames, so that a fast simulation cannot take all the processor


class Bell(Mailbox):
    """Notes that a message came, and not what it said: a frame is read from the database."""

    def __init__(self) -> None:
        self.rung = asyncio.Event()

    def put(self, text: str) -> None:
        self.rung.set()


class Camera:
    """Renders a screen when its battery changes, when its readings turn stale, and to show life."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.viewers: set[Mailbox] = set()
        self.subscribed = asyncio.Event()
        self.bell = Bell()
        self.last: Frame | None = None
        self.running = asyncio.create_task(self._run())

    async def _run(self) -> None:
        with listening(self.screen.battery, self.bell):
            # Do not wait for the channel layer: with Redis down, heartbeats still tell the truth.
            self.subscribed.set()
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._patience()):
                        await self.bell.rung.wait()
                self.bell.rung.clear()
                await self._shoot()
                await asyncio.sleep(REST_SECONDS)

    def _patience(self) -> float:
        fresh_seconds = self.last.fresh_seconds if self.last else 0
        return min(fresh_seconds or HEARTBEAT_SECONDS, HEARTBEAT_SECONDS)

    async def _shoot(self) -> None:
        try:
            self.last = await database_sync_to_async(self._render)()
        except Exception:
            # The browsers see the silence and say so, and the next frame may well succeed.
            logger.exception("No frame for %s", self.screen)
            return
        text = self.last.as_json()
        for viewer in self.viewers:
            viewer.put(text)

    def _render(self) -> Frame:
        last, slug = self.last, self.screen.battery
        battery_id = last.battery_id if last else Battery.objects.named(slug).pk
        return render_frame(self.screen, Desk.load(battery_id), last)


_cameras: dict[Screen, Camera] = {}


class ScreenConsumer(BatteryConsumer):
    screen: Screen

    async def admit(self) -> Permit | None:
        screen = Screen.parse(self.scope["query_string"].decode("latin-1"), battery=self.slug)
        if screen is None or (permit := await super().admit()) is None:
            return None
        self.screen = screen
        return permit if await database_sync_to_async(screen.find_battery)() else None

    @contextmanager
    def listen(self, mailbox: Mailbox) -> Iterator[Camera]:
        if self.screen not in _cameras:
            _cameras[self.screen] = Camera(self.screen)
        camera = _cameras[self.screen]
        camera.viewers.add(mailbox)
        camera.bell.rung.set()
        try:
            yield camera
        finally:
            camera.viewers.discard(mailbox)
            if not camera.viewers:
                _cameras.pop(self.screen).running.cancel()

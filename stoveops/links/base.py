"""The interface that every link offers."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable
from contextlib import suppress
from datetime import datetime
from typing import Generic, Self, TypeVar

from msgspec import Struct

from stoveops.links.settings import LinkSettings
from stoveops.links.tags import is_written, signal_of
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site

# Connecting takes several round trips, and on a PLC some slow cryptography.
TIMEOUTS_TO_CONNECT = 3

Settings = TypeVar("Settings", bound=LinkSettings)
Answer = TypeVar("Answer")


class _Failure(Exception):
    """`why` is plain text only if it is a library's or a device's own, which nobody translates."""

    def __init__(self, why: Phrase | str) -> None:
        super().__init__(why)
        self.why = why


class LinkError(_Failure):
    """The connection cannot be trusted any more. Close it, and open a new one."""


class WriteRefusedError(_Failure):
    """The write certainly started nothing, and the connection is still good."""


class Raw(Struct, frozen=True):
    """A tag as the plant gave it. With neither value nor problem, it has no value at present."""

    value: float | str | None = None
    problem: Phrase | str | None = None
    time: datetime | None = None  # the source's, where the protocol carries one


class Scan(Struct, frozen=True):
    """Every tag that is read, at one time."""

    time: datetime
    tags: dict[str, Raw]


class Link(ABC, Generic[Settings]):
    """One connection, used by one task: `async with link`, then read and write.

    It never reconnects, retries or queues. After a LinkError it is thrown away, so a late reply
    or an unsent write has nowhere to go.
    """

    def __init__(self, settings: Settings, site: Site) -> None:
        self.settings = settings
        self.site = site
        self.read_tags = {name: t for name, t in settings.tags.items() if not is_written(name)}

    async def __aenter__(self) -> Self:
        try:
            await self._bounded(self._open(), TIMEOUTS_TO_CONNECT)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(LinkError):
            await self._bounded(self._close())

    async def read(self) -> Scan:
        """The tags as they are now."""
        return await self._bounded(self._read())

    async def poll(self) -> Scan:
        """The read that makes the next sample."""
        return await self.read()

    async def write(self, values: dict[str, float]) -> None:
        """Send one command or heartbeat, once. Values are in our units, and the last one acts."""
        raw = {}
        for name, value in values.items():
            if name in self.settings.tags:  # a plant may have no air target
                factor, offset = self.settings.tags[name].line(name)
                raw[name] = (value - offset) / factor if signal_of(name) else value
        await self._bounded(self._write(raw))

    async def _bounded(self, work: Awaitable[Answer], timeouts: int = 1) -> Answer:
        seconds = self.settings.timeout_seconds * timeouts
        try:
            async with asyncio.timeout(seconds):
                return await work
        except (LinkError, WriteRefusedError):
            raise
        except TimeoutError:
            raise LinkError(say("no answer within {seconds:g} s", seconds=seconds)) from None
        except Exception as error:  # each library has its own exceptions, and leaks others
            raise LinkError(str(error).rstrip(".") or type(error).__name__) from error

    @abstractmethod
    async def _open(self) -> None: ...

    @abstractmethod
    async def _close(self) -> None:
        """Also called after `_open` failed part of the way."""

    @abstractmethod
    async def _read(self) -> Scan: ...

    @abstractmethod
    async def _write(self, raw: dict[str, float]) -> None: ...

"""A TCP relay on loopback that can be cut, silenced or slowed."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Cable:
    """Use it from its own event loop. Held bytes are delivered late, when it is mended."""

    def __init__(self, far_port):
        self.far_port = far_port
        self.requests, self.replies = asyncio.Event(), asyncio.Event()
        self.on_request = lambda data: None
        self.sent = []
        self.connections = 0
        self._relays = set()
        self.mend()

    @asynccontextmanager
    async def plugged_in(self):
        server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.port = server.sockets[0].getsockname()[1]
        try:
            yield self
        finally:
            self.cut()
            server.close()

    @property
    def open_connections(self):
        return len(self._relays)

    def cut(self):
        self._is_cut = True
        for relay in self._relays:
            relay.cancel()

    def silence(self):
        self.requests.clear()
        self.replies.clear()

    def mend(self):
        self._is_cut = False
        self.requests.set()
        self.replies.set()

    async def _relay(self, near_reader, near_writer):
        self._relays.add(asyncio.current_task())
        self.connections += 1
        writers = [near_writer]
        with suppress(OSError, asyncio.CancelledError):
            if not self._is_cut:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.far_port)
                writers.append(far_writer)
                await asyncio.gather(
                    self._pump(near_reader, far_writer, self.requests),
                    self._pump(far_reader, near_writer, self.replies),
                )
        for writer in writers:
            writer.close()
        self._relays.discard(asyncio.current_task())

    async def _pump(self, reader, writer, flowing):
        with suppress(OSError):
            while data := await reader.read(65_536):
                if flowing is self.requests:
                    self.sent.append(data)
                    self.on_request(data)
                await flowing.wait()
                writer.write(data)
        await flowing.wait()
        writer.close()

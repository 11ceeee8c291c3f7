"""Clients that are light enough to share two cores with the server that they time."""

import asyncio
import base64
import resource
import socket
import time
from datetime import datetime

import httptools
import msgspec
from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.rivals.servers import Server
from stoveops.process.samples import from_ms
from stoveops.process.signals import Sample
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive

resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)


def recording(hours: float) -> list[Sample]:
    return list(drive(SimulatedBattery(DEMO, seed=1), hours))


def now() -> datetime:
    return from_ms(round(time.time() * 1000)).astimezone(DEMO.site.zone)


class Feeder:
    """POSTs one battery's samples on one connection. httpx would cost as much as the server."""

    def __init__(self, server: Server, battery: int = 0) -> None:
        self._port, self._streams = server.port, None
        self._head = (
            f"POST /api/v1/batteries/b{battery}/samples HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Bearer {server.tokens[battery]}\r\n"
            "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
        ).encode()

    async def post(self, sample: Sample, at: datetime) -> None:
        if self._streams is None or self._streams[0].at_eof():
            self.close()
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        body = msgspec.json.encode(replace(sample, time=at))
        writer.write(self._head % len(body) + body)
        self._answered, answer = False, httptools.HttpResponseParser(self)
        while not self._answered:
            if not (received := await reader.read(2**16)):
                raise ConnectionError("The server hung up.")
            answer.feed_data(received)
        if answer.get_status_code() != 200:
            raise ConnectionError(f"The server answered {answer.get_status_code()}.")

    def on_message_complete(self) -> None:
        self._answered = True

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()


class Listener(ClientConnection):
    last_message = b""


async def listen(server: Server, battery: int = 0) -> Listener:
    return await connect(
        f"ws://127.0.0.1:{server.port}/ws/batteries/b{battery}/",
        additional_headers={"Authorization": f"Bearer {server.tokens[battery]}"},
        create_connection=Listener,
        proxy=None,
        ping_interval=None,
        open_timeout=60,
    )


async def arrival(server: Server, listener: Listener, at: datetime) -> float:
    """When the socket had all of the sample with this time."""
    marker, messages = msgspec.json.encode(at), server.messages_per_sample
    messages -= marker in listener.last_message  # a late tick's message holds several samples
    while messages:
        listener.last_message = await listener.recv(decode=False)
        messages -= marker in listener.last_message
    return time.perf_counter()


def stall(server: Server) -> socket.socket:
    """A client that opens the socket and then never reads again."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", server.port))
    client.sendall(
        "GET /ws/batteries/b0/ HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\n"
        f"Upgrade: websocket\r\nSec-WebSocket-Key: {base64.b64encode(bytes(16)).decode()}\r\n"
        f"Sec-WebSocket-Version: 13\r\nAuthorization: Bearer {server.tokens[0]}\r\n\r\n".encode()
    )
    if b" 101 " not in client.recv(64):
        raise ConnectionError("The stalled client was not let in.")
    return client

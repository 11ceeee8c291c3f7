"""Speak to the ASGI application's sockets without a server."""

from asgiref.testing import ApplicationCommunicator

from stoveops.asgi import application

OUR_PAGE = "http://localhost:8000"


async def open_socket(address, **headers):
    """Gives the socket, and whether it was accepted."""
    path, _, query = address.partition("?")
    headers = {"host": "localhost:8000", **headers}
    scope = {
        "type": "websocket",
        "path": path,
        "query_string": query.encode(),
        "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
    }
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    return socket, (await socket.receive_output(30))["type"] == "websocket.accept"


async def leave(socket):
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(30)


async def is_accepted(address, **headers):
    socket, accepted = await open_socket(address, **headers)
    await leave(socket)
    return accepted


async def closing_code(socket):
    while (last := await socket.receive_output(30))["type"] != "websocket.close":
        pass
    await leave(socket)
    return last["code"]


def as_browser(client):
    """The headers with which one of our pages would open a socket for that client."""
    cookies = "; ".join(f"{name}={it.value}" for name, it in client.cookies.items())
    return {"cookie": cookies, "origin": OUR_PAGE}

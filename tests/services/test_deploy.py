"""The files in deploy/, as far as they can be run without systemd as init or a container engine."""

import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx
import msgspec
import pytest
import yaml
from django.core.management import get_commands, load_command_class
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.installation import CHECKOUT
from tests.support.plant import SITE_FILE, sample
from tests.support.plc import keys
from tests.support.programs import find_program, free_port, is_listening, running, wait_until

DEPLOY = CHECKOUT / "deploy"
PROGRAM = "/opt/stoveops/bin/stoveops"
HSTS = "strict-transport-security"
NGINX_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
SET_UP = f"""
from django.contrib.auth.models import User
from stoveops.access.tokens import issue_token
from stoveops.plant.sites import save_site
user = User.objects.create_superuser("li", password="only for this test")
print(issue_token(save_site({SITE_FILE!r}, user), "gateway", user))
"""


def check_command(line):
    name, *arguments = shlex.split(line)
    load_command_class(get_commands()[name], name).create_parser("", name).parse_args(arguments)


def test_systemd_accepts_the_units_and_their_commands_exist(tmp_path):
    shutil.copytree(DEPLOY / "systemd", tmp_path, dirs_exist_ok=True)
    units = sorted(tmp_path.glob("*.service"))
    for unit in units:
        text = unit.read_text()
        instance = "8001" if "web" in unit.name else "control"
        line = text.partition(PROGRAM)[2].replace("%i", instance).replace("${PROCESSES}", "1")
        check_command(line)
        unit.write_text(text.replace(PROGRAM, sys.executable))
    verify = [find_program("systemd-analyze"), "verify", tmp_path / "stoveops.target", *units]
    result = subprocess.run(verify, capture_output=True, text=True)
    assert (len(units), result.returncode) == (3, 0)
    assert "stoveops" not in result.stderr  # it only warns of an unknown key


def test_the_compose_files_commands_and_mounts_exist():
    folder = DEPLOY / "compose"
    services = yaml.safe_load((folder / "compose.yaml").read_text())["services"].values()
    ours = [service for service in services if service["image"] == "stoveops"]
    for service in ours:
        check_command(service["command"])
    mounts = {it.partition(":")[0] for service in services for it in service["volumes"]}
    absent = {it for it in mounts if it.startswith(".") and not (folder / it).exists()}
    assert (len(ours), absent - {"./site", "./tls"}) == (5, set())


def test_the_image_is_built_from_all_that_the_wheel_needs():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    copied = (DEPLOY / "compose" / "Dockerfile.dockerignore").read_text().split()
    assert {f"!{name}" for name in (*wheel["packages"], *wheel["force-include"])} <= set(copied)


@contextmanager
def nginx(folder, web_port):
    """The example as it is, on loopback's ports. Its first web server is down."""
    plain_port, port = free_port(), free_port()
    text = "".join(file.read_text() for file in sorted((DEPLOY / "nginx").iterdir()))
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        for example, ours in {
            "listen 80;": f"listen 127.0.0.1:{plain_port};",
            "listen 443": f"listen 127.0.0.1:{port}",
            ":8001 ": f":{down.getsockname()[1]} ",
            ":8002 ": f":{web_port} ",
            "/etc/stoveops/tls/certificate.pem": keys().server,
            "/etc/stoveops/tls/key.pem": keys().server_key,
        }.items():
            assert example in text
            text = text.replace(example, str(ours))
        spools = "".join(f"{name}_temp_path {name};" for name in NGINX_FOLDERS)
        main = "daemon off; master_process off; pid nginx.pid; events {}"
        (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {spools} {text} }}")
        with running([find_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]):
            wait_until(lambda: is_listening(port), "nginx")
            yield f"127.0.0.1:{plain_port}", f"127.0.0.1:{port}"


def test_logins_samples_and_sockets_cross_the_tls_proxy(embedded, tmp_path):
    token = embedded.run("shell", "--no-imports", "--command", SET_UP)
    embedded.env |= {"STOVEOPS_TLS": "1", "STOVEOPS_PROXIES": "127.0.0.1,127.0.0.3"}
    trust = ssl.create_default_context(cafile=keys().server)
    with (
        embedded.serving() as direct,
        nginx(tmp_path, httpx.URL(direct).port) as (plain_host, host),
        httpx.Client(base_url=f"https://{host}", verify=trust, trust_env=False, timeout=60) as http,
    ):
        assert http.get(f"http://{plain_host}/a?b").headers["location"] == "https://127.0.0.1/a?b"
        page = http.get("/", follow_redirects=True, headers={"X-Forwarded-Proto": "http"})
        assert HSTS in page.headers
        assert http.get("/static/css/parts.css").headers["content-encoding"] == "gzip"
        form = {"username": "li", "password": "only for this test"}
        form["csrfmiddlewaretoken"] = http.cookies["csrftoken"]
        login = http.post(page.url, data=form, headers={"Origin": f"https://{host}"})
        assert (login.status_code, {it.secure for it in http.cookies.jar}) == (302, {True})

        feed = f"wss://{host}/ws/batteries/test/"
        cookie = {"Cookie": f"stoveops_session={http.cookies['stoveops_session']}"}
        options = {"ssl": trust, "additional_headers": cookie, "proxy": None}
        with pytest.raises(InvalidStatus):
            connect(feed, origin=f"http://{host}", **options)
        with connect(feed, origin=f"https://{host}", **options) as listener:
            # Padded to more than nginx takes by default.
            body = msgspec.json.encode(sample(datetime.now(UTC), dome_temp=1301)) + b" " * 2**21
            bearer = {"Authorization": f"Bearer {token}"}
            http.post("/api/v1/batteries/test/samples", content=body, headers=bearer)
            assert '"dome_temp":1301' in listener.recv(60)

        believed = [is_believed(direct, sender) for sender in ("127.0.0.2", "127.0.0.3")]
        assert believed == [False, True]


def is_believed(url, sender):
    with httpx.Client(transport=httpx.HTTPTransport(local_address=sender), timeout=60) as client:
        return HSTS in client.get(f"{url}/healthz", headers={"X-Forwarded-Proto": "https"}).headers

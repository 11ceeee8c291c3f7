"""`simulate_plc` and `check_link`, as an engineer runs them."""

import json
import subprocess

import pytest
from django.core.management import call_command

from stoveops.plant.models import Reading
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from tests.links.sites import MODBUS, site_text
from tests.support.installation import Installation
from tests.support.plc import PROTOCOLS
from tests.support.programs import find_program, free_port, is_listening

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.mark.one_database
def test_one_command_serves_every_protocol_and_check_link_reads_each(db, tmp_path, capsys):
    find_program("mosquitto")
    ports = {protocol: free_port() for protocol in PROTOCOLS}
    options = [f"--{protocol}-port={port}" for protocol, port in ports.items()]
    no_site = Installation(tmp_path / "nowhere")
    with no_site.start("simulate_plc", "--folder", tmp_path, *options, text=True, **PIPES) as plc:
        paths = [plc.stdout.readline().split()[-1] for _ in PROTOCOLS]
        print("break S2.dome_temp", file=plc.stdin, flush=True)
        assert any(line.startswith("Done") for line in plc.stderr)
        for path in paths:
            battery = save_site((tmp_path / path).read_text(), "tests")
            call_command("check_link", battery=battery.slug, json=True)
            first, second, _ = json.loads(capsys.readouterr().out)["readings"]
            assert 1000 < first["dome_temp"] < 1400
            assert (second["dome_temp"], second["bad"]) == (None, ["dome_temp"])

            call_command("check_link", battery=battery.slug)
            shown = capsys.readouterr()
            lines = {line.split()[0]: line for line in shown.out.splitlines()}
            assert "°C" in lines["S1.dome_temp"] and "good" in lines["S1.dome_temp"]
            assert "bad:" in lines["S2.dome_temp"]
            assert (tmp_path / "password").read_text() not in shown.out + shown.err
    assert plc.returncode == 0
    assert not any(map(is_listening, ports.values()))
    assert not Reading.objects.exists()


def test_check_link_says_why_it_cannot_read(battery):
    with pytest.raises(InputError, match=r"no \[link\] section"):
        call_command("check_link", battery=battery.slug)
    port = free_port()
    save_site(site_text('"S1.dome_temp" = { address = 0 }', f"{MODBUS}\nport = {port}"), "tests")
    with pytest.raises(InputError, match=f"127.0.0.1:{port}: cannot connect"):
        call_command("check_link", battery=battery.slug)

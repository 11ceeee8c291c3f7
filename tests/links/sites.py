"""Site files with a link, for tests that need no PLC."""

from datetime import UTC, datetime

from stoveops.links.base import Raw, Scan
from stoveops.links.config import parse_link
from stoveops.links.points import make_sample, scale_scan
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE

MODBUS = 'protocol = "modbus"\nhost = "127.0.0.1"'
PHASES = '[link.phases]\n1 = "on_gas"\n2 = "on_blast"\n'
WRITABLE = """
plc_heartbeat = { address = 0 }
app_heartbeat = { address = 1 }
"S1.gas_valve" = { address = 2, type = "int16", scale = 0.1 }
"S1.phase" = { address = 3 }
"S1.remote" = { address = 4, bit = 2 }
"S1.ack" = { address = 5 }
"S1.result" = { address = 6 }
"S1.gas_pressure" = { address = 7, scale = 0.01 }
"S1.air_pressure" = { address = 8, scale = 0.01 }
"S1.gas_target" = { address = 20, type = "float32", order = "CDAB" }
"S1.expires" = { address = 22 }
"S1.sequence" = { address = 23 }
"""


def site_text(tags, link=MODBUS):
    return f"{SITE_FILE}\n[link]\n{link}\n[link.tags]\n{tags}\n{PHASES}"


def parsed(tags, link=MODBUS):
    return parse_link(parse_site(site_text(tags, link)))


def understood(text, scan):
    """The points and readings of a scan."""
    site = parse_site(text)
    points = scale_scan(scan, parse_link(site))
    return points, {r.stove: r for r in make_sample(scan.time, points, site).readings}


def scan_with(values):
    raws = {name: v if isinstance(v, Raw) else Raw(v) for name, v in values.items()}
    return Scan(datetime.now(UTC), raws)

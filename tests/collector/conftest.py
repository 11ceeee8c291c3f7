import pytest
from django.db import connection

from tests.collector.rig import Rig, collecting
from tests.support.installation import Installation
from tests.support.plc import QUICK_TIMES, Plant


@pytest.fixture
def protocol():
    """Parametrise it to run a test over other protocols."""
    return "modbus"


@pytest.fixture
def times():
    return QUICK_TIMES


@pytest.fixture
def plant(protocol, times):
    with Plant(protocol, times=times) as plant:
        yield plant


@pytest.fixture
def idle_rig(transactional_db, plant, engineer, supervisor):
    """With no collector running."""
    rig = Rig(plant, engineer, supervisor)
    yield rig
    rig.check_journal()


@pytest.fixture
def rig(idle_rig):
    with collecting():
        yield idle_rig


@pytest.fixture
def site(transactional_db, tmp_path):
    """Runs real processes on the test's own database."""
    name, port = connection.settings_dict["NAME"], connection.settings_dict["PORT"]
    postgresql = f"postgres://stoveops@127.0.0.1:{port}/{name}"
    url = f"sqlite:///{name}" if connection.vendor == "sqlite" else postgresql
    return Installation(tmp_path, DATABASE_URL=url, STOVEOPS_SECRET_KEY="only for tests" * 3)

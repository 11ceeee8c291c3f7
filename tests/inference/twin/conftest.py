import pytest

from inference.profile import fit_profile
from inference.twin import fit_twin
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.recording import record_history


@pytest.fixture(scope="session")
def design():
    return DESIGNS["compact"]


@pytest.fixture(scope="session")
def history(design):
    return record_history(design, seed=7, hours=24)


@pytest.fixture(scope="session")
def profile(design, history):
    return fit_profile(design.site, history)


@pytest.fixture(scope="session")
def twin(design, profile, history):
    return fit_twin(design.site, profile, history)

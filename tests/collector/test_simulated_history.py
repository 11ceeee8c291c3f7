"""`simulate_history` gives the export with which an engineer rehearses."""

import io
import time

import pytest
from django.core.management import call_command

from stoveops.plant.models import Reading
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from stoveops.simulator.designs import DESIGNS


def test_it_imports_whole_with_no_map_and_ends_in_the_past(db, tmp_path):
    battery = save_site(DESIGNS["pair"].site_text, "tests")
    with (tmp_path / "history.csv").open("w") as file:
        call_command("simulate_history", design="pair", hours=0.1, stdout=file)
    call_command("import_history", file.name, battery=battery.slug, stdout=io.StringIO())

    stored = Reading.objects.filter(dome_temp__gt=900, phase__gt=0)
    assert stored.count() == 2 * 360 / battery.site.battery.sample_seconds
    assert 0 < time.time() - stored.latest("time_ms").time_ms / 1000 < 300


@pytest.mark.parametrize("option", ["--hours=0", "--hours=nan", "--hours=1e9", "--seed=-1"])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        call_command("simulate_history", option)

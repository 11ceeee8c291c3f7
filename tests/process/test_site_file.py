import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.process.errors import InputError
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE


def test_a_site_file_gives_its_values_and_safe_defaults():
    site = parse_site(SITE_FILE)
    assert site.battery.stoves == ("S1", "S2", "S3")
    assert site.battery.blast_set_point is None
    assert site.limits.gas_valve == (20, 95)
    assert (site.limits.valve_step_max, site.limits.light_off_seconds) == (1, 60)
    assert site.link is None


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("dome_max", "dome_maximum", "dome_maximum"),
        ("dome_max = 1400", "dome_max = 1300", "dome_target must be below dome_max"),
        ("dome_max = 1400", "dome_max = nan", "limits.dome_max"),
        ("dome_max = 1400", 'dome_max = "hot"', "limits.dome_max"),
        ("[20, 95]", "[95, 20]", "gas_valve must be"),
        ("[20, 95]", "[20, 195]", "limits.gas_valve"),
        ("Europe/Berlin", "Europe", "time_zone 'Europe'"),
        ('"S3"', '"s1"', "same name"),
        ('"S3"', '"S.3"', "stove name"),
        ('"test"', '"a/b"', "slug"),
        ("Test furnace", r"Test\u0000", "name"),
        ("[limits]", "[limits", "line 10"),
        ("[limits]", "x = " + "[" * 5000, "not valid TOML"),
        ("[limits]", "#" * 200_000, "at most 200,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(right, wrong, cause):
    with pytest.raises(InputError, match=cause):
        parse_site(SITE_FILE.replace(right, wrong))


@given(st.integers(0, len(SITE_FILE)), st.integers(0, 12), st.text(max_size=6))
def test_any_slip_of_the_hand_loads_or_is_explained(at, lost, typed):
    try:
        site = parse_site(SITE_FILE[:at] + typed + SITE_FILE[at + lost :])
    except InputError as error:
        assert "site file" in str(error)
    else:
        assert site.limits.dome_target < site.limits.dome_max

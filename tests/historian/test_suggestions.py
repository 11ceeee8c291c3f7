import io

import pytest

from stoveops.historian.preview import preview
from stoveops.historian.suggest import suggest
from stoveops.historian.tagmap import TagMap, read_tag_map
from tests.historian.files import EXPECTED, EXPORTS, SHANGHAI, read


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("Stove 2 Dome Temperature", "S2.dome_temp"),
        ("BF1.HotBlastStove3.WasteGasTemp", "S3.waste_gas_temp"),
        ("HS01_AIR_VLV", "S1.air_valve"),
        ("S2 flue O2", "S2.flue_o2"),
        ("Hot blast temperature", "*.blast_temp"),
        ("2#高炉3#热风炉助燃空气流量", "S3.air_flow"),
        ("一号热风炉煤气调节阀开度", "S1.gas_valve"),
        ("煤气总管压力", "*.gas_pressure"),
        ("冷风流量", "*.blast_flow"),
        ("HS1_DOME_T_SP", None),
        ("1#热风炉拱顶温度设定", None),
        ("1#热风炉煤气温度", None),
        ("冷风温度", None),
        ("HS4_DOME_T", None),
        ("HS1 gas valve status", None),
        ("Dome temperature", None),
    ],
)
def test_names(name, target):
    found = suggest([name], ("S1", "S2", "S3"), stove_column=False)
    assert (found and str(found)) == target


@pytest.mark.parametrize("name", ["chinese-report.csv", "wincc-tag-log.csv", "wincc-trend.csv"])
def test_the_draft_map_reads_the_file(name):
    content = (EXPORTS / name).read_bytes()
    phases = TagMap(phases={"1": "on_gas", "2": "on_blast"})
    draft = preview(io.BytesIO(content), SHANGHAI, phases).draft
    assert read(content, tag_map=draft.to_toml())[0] == EXPECTED


def test_a_map_survives_being_written_out():
    tag_map = TagMap({'a "b"\\c\n温': "S1.dome_temp"}, {"1": "on_gas"}, {"x": "bar"})
    assert read_tag_map(io.BytesIO(tag_map.to_toml().encode())) == tag_map

from stoveops.historian import align
from tests.historian.files import MAP, at, column, long_file, read, to_text


def every(step, stop, start=0, base=1000):
    """A value that differs at each point."""
    return {second: base + second % 499 / 10 for second in range(start, stop, step)}


def test_slower_and_on_change_tags_are_held_on_the_fastest_tags_rows():
    readings, _ = read(
        long_file(
            HS1_DOME_T=every(3, 30),
            HS1_GAS_P={0: 4.0, 10: 4.1, 20: 4.2},
            HS1_GAS_ZT={0: 50, 24: 0},
            HS1_STATE={0: 1, 27: 3},
        )
    )
    assert column(readings, "gas_pressure") == [4.0] * 4 + [4.1] * 3 + [4.2] * 3
    assert column(readings, "gas_valve") == [50] * 8 + [0] * 2
    assert column(readings, "phase") == ["on_gas"] * 9 + ["changeover"]


def test_valves_states_and_shut_flows_stand_for_hours():
    readings, _ = read(
        long_file(
            HS1_DOME_T=every(30, 7200),
            HS1_GAS_ZT={0: 5, 30: 0},
            HS1_GAS_F={0: 900, 30: 0},
            HS1_STATE={0: 2},
        )
    )
    last = readings[max(readings)]
    assert (last["gas_valve"], last["gas_flow"], last["phase"]) == (0, 0, "on_blast")


def test_nothing_is_held_across_a_gap_in_the_file():
    dome = every(3, 30) | every(3, 930, start=900)
    readings, report = read(long_file(HS1_DOME_T=dome, HS1_GAS_ZT={0: 50, 915: 60}))
    assert column(readings, "gas_valve") == [50] * 10 + [None] * 5 + [60] * 5
    assert [gap.end_ms - gap.start_ms for gap in report.longest_gaps] == [873_000]


def test_a_tag_that_drops_out_is_not_bridged():
    flow = every(3, 60) | every(3, 900, start=840)
    pressure = every(15, 150, base=4) | every(15, 900, start=750, base=4)
    readings, _ = read(long_file(HS1_DOME_T=every(3, 900), HS1_GAS_F=flow, HS1_GAS_P=pressure))
    assert column(readings, "gas_flow") == [flow.get(second) for second in range(0, 900, 3)]
    assert column(readings, "gas_pressure") == [
        pressure.get(s // 15 * 15) for s in range(0, 900, 3)
    ]


def test_a_missed_scan_of_a_timed_tag_stays_missing():
    valve = {second: 50 for second in range(0, 60, 3) if second != 30}
    readings, _ = read(long_file(HS1_DOME_T=every(3, 60), HS1_GAS_ZT=valve))
    assert column(readings, "gas_valve") == [50] * 10 + [None] + [50] * 9


def test_a_bad_value_ends_the_hold():
    readings, _ = read(long_file(HS1_DOME_T=every(3, 15), HS1_GAS_ZT={0: 50, 6: "Bad", 12: 51}))
    assert column(readings, "gas_valve") == [50, 50, None, None, 51]


def test_tags_of_one_scan_share_a_row():
    late = {second + 0.4: value for second, value in every(3, 30, base=200).items()}
    early = {second + 0.1: value for second, value in every(3, 30).items()}
    readings, _ = read(long_file(HS1_DOME_T=early, HS1_FLUE_T=late))
    assert [time[11:] for time, _ in readings][:2] == ["08:00:00+08:00", "08:00:03+08:00"]
    assert column(readings, "waste_gas_temp") == list(late.values())


def test_in_a_wide_file_a_sparse_column_is_held_and_a_full_one_is_not():
    rows = [[at(3 * i), "" if i == 3 else 1200 + i, "" if i % 3 else 4 + i] for i in range(9)]
    readings, _ = read(to_text([["Time", "HS1_DOME_T", "HS1_GAS_P"], *rows]))
    assert column(readings, "dome_temp")[2:5] == [1202, None, 1204]
    assert column(readings, "gas_pressure") == [4] * 3 + [7] * 3 + [10] * 3


def test_a_hold_carries_on_through_windows(monkeypatch):
    text = long_file(
        HS1_DOME_T=every(3, 3000), HS1_GAS_P=every(21, 3000, base=4), HS1_GAS_ZT={0: 50, 2800: 60}
    )
    whole = read(text)[0]
    monkeypatch.setattr(align, "SAMPLES_PER_WINDOW", 240)
    assert read(text)[0] == whole
    assert None not in column(whole, "gas_valve")


def test_a_shared_blast_main_goes_to_the_stove_on_blast():
    shared = MAP.replace("[phases]", 'MAIN = "*.blast_temp"\nHEADER = "*.gas_pressure"\n[phases]')
    text = f"Time,HS1_STATE,HS2_STATE,MAIN,HEADER\n{at(0)},1,2,1150,5\n{at(3)},2,1,1190,6\n"
    readings, _ = read(text, tag_map=shared)
    assert column(readings, "blast_temp") == [None, 1190]
    assert column(readings, "blast_temp", "S2") == [1150, None]
    assert column(readings, "gas_pressure", "S2") == [5, 6]
    assert column(readings, "gas_pressure", "S3") == []


def test_a_stove_that_drops_out_is_not_bridged_by_its_valve_and_state():
    dome = every(3, 60) | every(3, 900, start=840)
    text = long_file(HS2_DOME_T=every(3, 900), HS1_DOME_T=dome, HS1_GAS_ZT={0: 5}, HS1_STATE={0: 1})
    assert column(read(text)[0], "gas_valve") == [5] * 20 + [None] * 20

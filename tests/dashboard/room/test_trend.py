from datetime import UTC, datetime

from dashboard.room.frame import render_frame
from dashboard.room.screen import Screen
from stoveops.control.desk import Desk


def test_a_stoves_trend_has_its_window_with_advice_beside_the_readings(room):
    room.feed(1200)
    room.feed(30, gas_flow=21_400.0, flue_o2=2.0)
    room.feed(3, dome_temp=None)
    table = room.client.get("/batteries/test/trend/?stove=S1&minutes=15").json()["stoves"]["S1"]
    assert {len(column) for column in table.values()} == {300}
    assert table["dome_temp"][-1] is None
    assert table["expert"][-2] < table["gas_valve"][-2]
    assert table["valve_on_gas"] == table["gas_valve"]
    assert set(table["rl"]) == {None}
    assert table["charge"][0] == "expert advisory"


def test_the_comparison_leaves_out_the_blow_and_the_light_off(room):
    room.feed(30, stoves=("S2", "S1"))
    room.feed(90)
    table = room.client.get("/batteries/test/trend/?stove=S1").json()["stoves"]["S1"]
    for column in ("valve_on_gas", "expert"):
        assert [value is None for value in table[column]] == [True] * 30 + [False] * 10


def test_frames_join_on_to_each_other_unless_more_came_than_a_frame_brings(room):
    frames = [None]

    def piece():
        frames.append(render_frame(Screen("test"), Desk.load(room.battery.pk), frames[-1]))
        return frames[-1].trend

    waiting = piece()
    room.wait(-600)
    room.feed(603)  # the first samples, which reach back before that frame
    first = piece()
    assert first["since"] > waiting["until"]
    room.feed(6)
    second = piece()
    assert second["since"] == first["until"]
    assert second["stoves"]["S3"]["time"] == [first["until"] + 3000, first["until"] + 6000]
    room.feed(1200)
    assert piece()["since"] > second["until"]


def test_the_timeline_keeps_its_hours_when_the_clocks_go_back(room, operator):
    room.now = datetime(2026, 10, 25, 2, 30, tzinfo=UTC)
    room.client.logout()
    room.client.force_login(operator)
    room.feed()
    assert "01:00 02:00 02:00 03:00 04:00 05:00" in room.text()

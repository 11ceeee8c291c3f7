from datetime import UTC, datetime

from playwright.sync_api import expect

RANGE = "document.getElementById('{}').layout?.xaxis.range"
# A day of frames, with a spike and a silence of 30 s in the last hour.
A_DAY_OF_TREND = """async () => {
    const { Trend } = await import("/static/js/room/trend.js");
    const whole = { until: 0, stoves: {} };
    window.fetch = async () => ({ json: async () => whole });
    const limits = { rows: 20000, staleMs: 8000, gapMs: 60000 };
    const [hour, day] = [3600e3, 86400e3];
    const trend = new Trend("", limits, () => {});
    trend.add({ since: 0, until: 0, window: hour, stoves: {} });
    await new Promise(setTimeout);
    for (let until = 3000; until <= day; until += 3000) {
        const silent = until > day - 600e3 && until < day - 570e3;
        const dome = until === day - 900e3 ? 1399 : 1300;
        const table = silent ? { time: [], dome: [] } : { time: [until], dome: [dome] };
        trend.add({ since: until - 3000, until, window: hour, stoves: { S1: table } });
    }
    const kept = trend.runs("S1", "dome", 0, day);
    return { line: trend.line("S1", "dome", day - hour, day).y, keptMs: day - kept[0].start };
}"""
DRAW = """async ([trace, zone]) => {
    const { draw } = await import("/static/js/charts.js");
    const element = document.body.appendChild(document.createElement("div"));
    element.id = "mine";
    await draw(element, [trace], { showlegend: true }, zone);
    return { x: element.data[0].x, title: element.layout.xaxis.title?.text };
}"""


def test_a_zoom_is_shared_and_survives_updates(advising, page):
    advising.open(page, path="stoves/S1/?minutes=15")
    page.wait_for_function("() => document.getElementById('comparison').data?.[2].x.length > 10")
    assert "Expert advising" in page.locator("#comparison").text_content()
    box = page.locator("#comparison").bounding_box()
    height = box["y"] + box["height"] * 0.7
    page.mouse.move(box["x"] + box["width"] * 0.5, height)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, height, steps=4)
    page.mouse.up()
    back = page.get_by_role("button", name="Charts back to live")
    expect(back).to_be_visible()
    comparison, temperatures = RANGE.format("comparison"), RANGE.format("temperatures")
    page.wait_for_function(f"() => String({comparison}) === String({temperatures})")
    zoomed = page.evaluate(comparison)
    first, last = map(datetime.fromisoformat, zoomed)
    assert 200 < (last - first).total_seconds() < 400

    advising.signals = {"waste_gas_temp": 253.0}
    expect(page.locator('[data-signal="waste_gas_temp"] b')).to_have_text("253")
    assert page.evaluate(comparison) == zoomed
    back.click()
    page.wait_for_function(
        f"() => {comparison}[1] > '{zoomed[1]}' && {comparison}[0] < '{zoomed[0]}'"
    )


def test_the_overview_fits_its_screens_and_follows_the_theme(advising, page):
    overflow = "({ w: document.body.scrollWidth - innerWidth, h: document.body.scrollHeight })"
    pen = "() => document.getElementById('trend-0').data?.[0].line.color"
    advising.open(page)
    light = page.wait_for_function(pen).json_value()
    assert page.evaluate(overflow) == {"w": 0, "h": 1080}

    page.get_by_role("button", name="Switch between light and dark").click()
    page.wait_for_function(f"{pen} !== '{light}'")
    page.set_viewport_size({"width": 768, "height": 1024})
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.wait_for_function(pen)
    assert page.evaluate(overflow)["w"] == 0


def test_the_overview_and_its_charts_in_chinese(advising, page):
    advising.open(page)
    page.locator("summary", has_text="English").click()
    page.get_by_role("button", name="简体中文").click()
    expect(page.locator('#trend-0 [data-title="重置坐标轴"]')).to_be_attached()
    expect(page.get_by_role("button", name="批准").first).to_be_visible()
    assert page.evaluate("document.body.scrollHeight") == 1080
    page.evaluate(DRAW, [{"x": [0, 9 * 86_400_000], "y": [1, 2]}, "UTC"])
    expect(page.locator("#mine .xtick").first).to_contain_text("01-0")


def test_a_day_of_frames_keeps_one_window_with_its_spikes_and_gaps(station, page):
    page.goto(f"{station.url}/accounts/login/")
    found = page.evaluate(A_DAY_OF_TREND)
    assert found["keptMs"] == 3_600_000
    assert len(found["line"]) < 700
    assert found["line"].count(1399) == found["line"].count(None) == 1


def test_a_change_of_clocks_loses_no_point_and_names_stay_text(station, page):
    station.open(page)
    page.wait_for_function("() => window.Plotly")
    change_ms = datetime(2026, 10, 25, 1, tzinfo=UTC).timestamp() * 1000
    times = [change_ms + minutes * 60_000 for minutes in (-30, 0, 30)]
    name = '<a href="/x">S1</a>'
    drawn = page.evaluate(DRAW, [{"x": times, "y": [1, 2, 3], "name": name}, "Europe/Berlin"])
    assert [time[11:16] for time in drawn["x"]] == ["01:30", "02:00", "02:30"]
    assert drawn["title"] == "UTC+01:00"
    expect(page.locator("#mine .legendtext")).to_have_text(name)

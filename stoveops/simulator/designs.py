"""The named plants. Their figures are engineering estimates, checked against a heat balance."""

from stoveops.process.combustion import Gas
from stoveops.simulator.design import (
    Design,
    Header,
    Instruments,
    Quirks,
    StoveDesign,
    ValveDesign,
    Wander,
)

DEMO = Design(
    site_text="""\
[battery]
slug = "demo"
name = "No. 1 blast furnace"
time_zone = "UTC"
sample_seconds = 3
stoves = ["S1", "S2", "S3"]
on_gas_minutes = 108
on_blast_minutes = 60
blast_set_point = 1170

[limits]
dome_target = 1340
dome_max = 1400
waste_gas_max = 400
gas_pressure_min = 4.5
gas_valve = [20, 95]
air_valve = [30, 90]
""",
    stoves=(
        StoveDesign(gas_meter=1.03, air_meter=0.98),
        # Part clogged, so it sometimes loses the set point at the end of its blow.
        StoveDesign(0.85, 0.8, gas_valve=1.03, air_valve=0.98, gas_meter=0.98, air_meter=1.01),
        StoveDesign(1.03, 1.02, gas_valve=0.94, gas_meter=1.01, air_meter=0.96),
    ),
    instruments=Instruments(absent=("flue_o2",)),
)

# A small, old furnace: low pressures, lean gas, badly biased meters and no mixer.
COMPACT = Design(
    site_text="""\
[battery]
slug = "compact"
name = "Compact furnace"
time_zone = "Asia/Shanghai"
sample_seconds = 3
stoves = ["A", "B", "C"]
on_gas_minutes = 90
on_blast_minutes = 50

[limits]
dome_target = 1280
dome_max = 1350
waste_gas_max = 400
gas_pressure_min = 2.5
gas_valve = [15, 90]
air_valve = [25, 90]
""",
    stoves=(
        StoveDesign(1.02, gas_meter=1.14, air_meter=0.88),
        StoveDesign(0.97, 0.9, gas_valve=0.94, gas_meter=1.1, air_meter=0.86),
        StoveDesign(gas_valve=1.05, gas_meter=1.17, air_meter=0.9),
    ),
    brick_tonnes=560,
    surface=19_000,
    chamber_cooling=0.035,
    shell_loss=0.2,
    gas=Gas(co=0.222, h2=0.018, co2=0.19, h2o=0.04),
    heating_value=Wander(0.028, 60),
    burner_mixing=0.03,
    gas_flow=22_000,
    gas_header=Header(5.2, 1.1, Wander(0.11, 7), temp=120),
    air_header=Header(4.6, 0.4, Wander(0.02, 8), temp=160),
    trip_pressure=1.6,
    gas_valve=ValveDesign(51, exponent=1.25, authority=0.8, backlash=0.6, stroke_seconds=30),
    air_valve=ValveDesign(60, exponent=1.2, authority=0.7, backlash=0.5, stroke_seconds=30),
    blast_flow=62_000,
    cold_blast_temp=160,
    instruments=Instruments(
        dome_lag_seconds=25,
        dome_dead_seconds=6,
        dome_sees_flame=0.45,
        flow_noise=0.012,
        pressure_noise=0.05,
        absent=("outlet_temp", "flue_o2"),
    ),
)

# A large, modern furnace with four stoves, enriched gas and slow valves.
LARGE = Design(
    site_text="""\
[battery]
slug = "large"
name = "Large furnace"
time_zone = "Europe/Berlin"
sample_seconds = 3
stoves = ["HS1", "HS2", "HS3", "HS4"]
on_gas_minutes = 120
on_blast_minutes = 45
blast_set_point = 1240

[limits]
dome_target = 1430
dome_max = 1490
waste_gas_max = 420
gas_pressure_min = 6.0
gas_valve = [25, 95]
air_valve = [30, 95]
""",
    stoves=(
        StoveDesign(gas_meter=0.95, air_meter=1.04),
        StoveDesign(1.04, 1.05, gas_valve=1.05, gas_meter=0.97, air_meter=1.06),
        StoveDesign(0.95, 0.92, gas_valve=0.94, gas_meter=0.93, air_meter=1.02),
        StoveDesign(air_valve=1.01, gas_meter=0.96, air_meter=1.05),
    ),
    brick_tonnes=2700,
    surface=98_000,
    shell_loss=0.6,
    gas=Gas(co=0.232, h2=0.055, co2=0.2, h2o=0.025),
    heating_value=Wander(0.032, 55),
    burner_mixing=0.015,
    gas_flow=70_800,
    gas_header=Header(12.0, 2.8, Wander(0.08, 15), temp=200),
    air_header=Header(13.0, 1.0, Wander(0.025, 12), temp=220),
    trip_pressure=4.0,
    gas_valve=ValveDesign(66, exponent=2.1, authority=0.35, backlash=0.3, stroke_seconds=75),
    air_valve=ValveDesign(68, exponent=1.9, authority=0.4, backlash=0.3, stroke_seconds=75),
    blast_flow=390_000,
    cold_blast_temp=220,
    instruments=Instruments(
        dome_lag_seconds=50, dome_dead_seconds=12, dome_sees_flame=0.65, flow_noise=0.008
    ),
    quirks=Quirks(back_pressure=0.08, daily_preheat=12),
)

# Two stoves that fire hard in turn, with a hunting gas main and uncompensated meters.
PAIR = Design(
    site_text="""\
[battery]
slug = "pair"
name = "Two-stove furnace"
time_zone = "America/Chicago"
sample_seconds = 3
stoves = ["East", "West"]
on_gas_minutes = 55
on_blast_minutes = 65

[limits]
dome_target = 1300
dome_max = 1380
waste_gas_max = 420
gas_pressure_min = 3.5
gas_valve = [15, 90]
air_valve = [25, 90]
""",
    held_out=True,
    stoves=(
        StoveDesign(gas_valve=1.05, gas_meter=1.08, air_meter=0.95),
        StoveDesign(0.93, 0.95, gas_valve=0.99, gas_meter=0.94, air_meter=1.03),
    ),
    brick_tonnes=1150,
    surface=46_000,
    chamber_cooling=0.035,
    shell_loss=0.3,
    gas=Gas(co=0.238, h2=0.03, co2=0.185, h2o=0.05),
    heating_value=Wander(0.03, 70),
    burner_mixing=0.035,
    gas_flow=72_000,
    gas_header=Header(6.5, 1.2, Wander(0.11, 8), temp=60),
    air_header=Header(7.0, 0.8, Wander(0.02, 5), temp=250),
    trip_pressure=2.2,
    gas_valve=ValveDesign(47, exponent=1.4, authority=0.3, backlash=0.8, stroke_seconds=40),
    air_valve=ValveDesign(55, exponent=1.5, authority=0.6, backlash=0.7, stroke_seconds=40),
    blast_flow=105_000,
    cold_blast_temp=170,
    instruments=Instruments(
        dome_lag_seconds=28,
        dome_sees_flame=0.6,
        temp_noise=0.45,
        flow_noise=0.01,
        position_noise=0.04,
        absent=("outlet_temp", "flue_o2"),
    ),
    quirks=Quirks(back_pressure=0.15, orifice_meters=True, hunting=0.12, dome_sees_rate=40),
)

# Worn valves, slow thermocouples, a slow scan and gas whose quality jumps.
WORN = Design(
    site_text="""\
[battery]
slug = "worn"
name = "Worn furnace"
time_zone = "Asia/Kolkata"
sample_seconds = 5
stoves = ["1", "2", "3"]
on_gas_minutes = 135
on_blast_minutes = 75
blast_set_point = 1100

[limits]
dome_target = 1310
dome_max = 1380
waste_gas_max = 400
gas_pressure_min = 5.0
gas_valve = [25, 95]
air_valve = [30, 90]
valve_step_max = 1.5
""",
    held_out=True,
    stoves=(
        StoveDesign(0.92, 0.85, gas_valve=0.94, gas_meter=0.88, air_meter=1.05),
        StoveDesign(1.05, gas_valve=1.01, gas_meter=0.92, air_meter=1.1),
        StoveDesign(air_valve=0.985, gas_meter=0.9, air_meter=1.0),
    ),
    brick_tonnes=1500,
    surface=47_000,
    heat_transfer=20,
    chamber_cooling=0.045,
    shell_loss=0.5,
    gas=Gas(co=0.225, h2=0.035, co2=0.21, h2o=0.035),
    heating_value=Wander(0.024, 100),
    burner_mixing=0.04,
    gas_flow=38_000,
    gas_header=Header(10.0, 2.2, Wander(0.09, 12), temp=150),
    air_header=Header(8.0, 0.9, Wander(0.015, 20), temp=150),
    trip_pressure=3.5,
    gas_valve=ValveDesign(63, exponent=1.9, authority=0.6, backlash=1.0, stroke_seconds=60),
    air_valve=ValveDesign(57, exponent=1.7, authority=0.45, backlash=0.9, stroke_seconds=90),
    blast_flow=135_000,
    cold_blast_temp=180,
    blow_spread=0.03,
    instruments=Instruments(
        dome_lag_seconds=60,
        dome_dead_seconds=15,
        dome_sees_flame=0.5,
        temp_noise=0.4,
        pressure_noise=0.07,
        flow_noise=0.011,
        absent=("flue_o2",),
    ),
    quirks=Quirks(daily_preheat=20, fouling=Wander(0.015, 600), gas_jumps=0.025),
)

DESIGNS = {"demo": DEMO, "compact": COMPACT, "large": LARGE, "pair": PAIR, "worn": WORN}

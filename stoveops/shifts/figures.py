"""What a report states."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Of one period, for the battery or one stove. None is a figure that cannot be told."""

    coverage: float | None  # share of the time with readings
    gas_per_heat: float | None  # Nm³/GJ; of the battery only, since a stove stores heat for hours
    metered: float | None  # share of the time that `gas_per_heat` rests on
    cycles: int  # regular and fully measured, whose blows ended in the period
    cycle_gas_per_heat: float | None  # Nm³/GJ, over those
    gas: float | None  # Nm³
    gas_coverage: float | None  # share of the time on gas
    heat: float | None  # GJ
    heat_coverage: float | None  # share of the time on blast
    blast_mean: float | None  # °C
    blast_lowest: float | None
    blast_coverage: float | None
    dome_highest: float | None
    waste_gas_highest: float | None
    waste_gas_coverage: float | None  # share of the time on gas
    hours_on_gas: float
    hours_in_auto: float | None
    auto_share: float | None  # of the time on gas; None if the control loop saw none of it
    recommendations: int
    approvals: int
    overrides: int
    rejections: int
    unanswered: int
    dome_coverage: float | None  # share of the time with a trusted dome reading
    breaches: int
    breach_minutes: int
    alarms: int
    forecast_error: float | None  # °C
    forecasts: int

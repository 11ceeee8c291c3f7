"""A blast case: how a stove was heated, and the blow that it then gave."""

from msgspec import Struct

from casebase.retrieval.attribute import Attribute, Values

STEP_SECONDS = 60  # between the points of a blow's curves
BURN_STEP_SECONDS = 600  # between the points of a burn's curves

HOT, WASTE, MINUTES = (200, 1800), (20, 1000), (0, 10_000)
VOLUME, FLOW, FIRING = (0, 10_000_000), (0, 1_000_000), (0, 1_000_000)

# The paper's nine, in its order.
PUBLISHED = (
    Attribute("mean_dome", "Mean dome (EDT)", "°C", 2, HOT),
    Attribute("initial_dome", "Initial dome (IDT)", "°C", 2, HOT),
    Attribute("mean_waste_gas", "Mean waste gas (EET)", "°C", 2, WASTE),
    Attribute("heating_minutes", "Heating time (HT)", "min", 3, MINUTES),
    Attribute("gas_sum", "Gas sum (GFS)", "Nm³", 200, VOLUME),
    Attribute("air_sum", "Air sum (AFS)", "Nm³", 200, VOLUME),
    Attribute("last_blast", "Last blast (LBT)", "°C", 2, HOT),
    Attribute("initial_blast_dome", "Dome at start of blow (IBDT)", "°C", 2, HOT),
    Attribute("mean_gas_pressure", "Mean gas pressure (EGP)", "kPa", 0.05, (-5, 100)),
)
# Those with no weight play no part in retrieval, but the curves are still adapted to them.
ADDED = (
    Attribute("final_dome", "Dome at end of burn", "°C", 2, HOT, 0),
    Attribute("late_dome", "Dome in last half hour", "°C", 2, HOT),
    Attribute("initial_waste_gas", "Waste gas at start of burn", "°C", 2, WASTE, 0),
    Attribute("final_waste_gas", "Waste gas at end of burn", "°C", 2, WASTE),
    # Valve opening times root pressure, summed over the burn: these stand in for failed meters.
    Attribute("gas_firing", "Gas by valve", "%·√kPa·h", 1, FIRING, 0),
    Attribute("air_firing", "Air by valve", "%·√kPa·h", 1, FIRING, 0),
    Attribute("wait_minutes", "Wait before blow", "min", 3, MINUTES, 0),
    Attribute("previous_blast", "Previous blow's mean", "°C", 2, HOT, 0),
    Attribute("previous_minutes", "Previous blow's length", "min", 3, MINUTES, 0),
    Attribute("previous_final_dome", "Dome at end of previous blow", "°C", 2, HOT, 0),
    Attribute("blast_flow", "Blast flow before blow", "Nm³/h", 500, FLOW, 0),
    Attribute("mixer_on", "Mixer in use", "0 or 1", 0.5, (0, 1), 0),
    Attribute("mixer_temp", "Blast held by mixer", "°C", 5, HOT, 0),
    Attribute("opening_blast", "Blast at start of blow", "°C", 2, HOT, 0),
    Attribute("opening_outlet", "Outlet at start of blow", "°C", 2, HOT, 0),
    # Known only afterwards. In these last minutes the main shows two stoves at once.
    Attribute("handover_minutes", "Handover to the next stove", "min", 1, (0, 10), 0),
)
ATTRIBUTES = PUBLISHED + ADDED
NAMES = tuple(attribute.name for attribute in ATTRIBUTES)
METERED = {"gas_sum": "gas_flow", "air_sum": "air_flow"}  # attribute: the meter behind it


class Blow(Struct, kw_only=True):
    """Also serves as the query, when its curves hold only what has been measured so far."""

    stove: str
    start_ms: int | None = None  # of the blow
    values: Values = {}
    blast_curve: list[float] = []  # from the start of the blow; empty if not measured
    outlet_curve: list[float] = []
    dome_curve: list[float] = []
    burn_dome_curve: list[float] = []  # the first point is one step after light-off
    burn_waste_gas_curve: list[float] = []

    def alone(self, curve: str = "blast_curve") -> list[float]:
        """A curve of the blow up to where the next stove joined it."""
        points = getattr(self, curve)
        return points[: max(len(points) - round(self.values.get("handover_minutes", 0)), 1)]


BLOW_CURVES = ("blast_curve", "outlet_curve", "dome_curve")
BURN_CURVES = ("burn_dome_curve", "burn_waste_gas_curve")
CURVES = BLOW_CURVES + BURN_CURVES

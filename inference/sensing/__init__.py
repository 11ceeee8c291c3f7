"""Soft meters, and the checks that decide which instruments to trust."""

from inference.sensing.memory import SensorMemory
from inference.sensing.sensors import Sensors
from inference.sensing.stove import Checked

__all__ = ["Checked", "SensorMemory", "Sensors"]

"""Soft meters, and the checks that decide which instruments to trust."""

from inference.sensing.memory import SensorMemory
from inference.sensing.sensors import Checked, Sensors

__all__ = ["Checked", "SensorMemory", "Sensors"]

"""A model of one plant, fitted from its history, to train and rank controllers on."""

from inference.twin.battery import TwinBattery
from inference.twin.burns import Burns
from inference.twin.fit import fit_twin
from inference.twin.model import Quality, Twin

__all__ = ["Burns", "Quality", "Twin", "TwinBattery", "fit_twin"]

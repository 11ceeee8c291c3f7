"""Find the air/gas ratio of the hottest flame from the domes alone, with no flow meter."""

from inference.seeking.rehearsal import rehearse
from inference.seeking.seeker import Seeker, SeekerMemory

__all__ = ["Seeker", "SeekerMemory", "rehearse"]

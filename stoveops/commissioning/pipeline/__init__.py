"""From a site file and history to models and a report. No database is involved."""

from stoveops.commissioning.pipeline.stages import Commissioned, Effort, commission

__all__ = ["Commissioned", "Effort", "commission"]

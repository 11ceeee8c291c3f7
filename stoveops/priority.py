"""Long jobs leave the processor to ticks and pages."""

import os

NICENESS = 10


def yield_to_live_work() -> None:
    """For a whole process. A thread of the server that did so would be slow to free its locks."""
    if hasattr(os, "nice"):
        os.nice(max(NICENESS - os.nice(0), 0))

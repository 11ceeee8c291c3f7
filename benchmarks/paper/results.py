"""What a run leaves in the folder."""

from pathlib import Path

import msgspec
from msgspec import Struct

from inference.policy.card import Agreement
from inference.training.settings import Settings
from stoveops.process.trial import Score

BASELINES = "baselines.json"


class Run(Struct):
    settings: Settings
    curve: list[tuple[int, float, float]] = []  # step, loss, test accuracy
    training_seconds: float = 0.0  # of CPU
    # Set when the run has finished.
    agreement: Agreement | None = None
    inference_ms: float | None = None
    score: Score | None = None


def read_run(path: Path) -> Run:
    return msgspec.json.decode(path.read_bytes(), type=Run)


def replace_file(path: Path, content: bytes) -> None:
    """Write so that an interruption leaves the old file or the new, never half of one."""
    draft = path.with_suffix(".part")
    draft.write_bytes(content)
    draft.replace(path)

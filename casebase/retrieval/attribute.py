"""What a case is described by."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Values = dict[str, float]  # by attribute name; an unknown value is left out


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    label: str
    unit: str
    # The smallest difference that matters. It keeps an attribute that hardly varies, such as a
    # fixed heating time, from swamping the others once they are standardised.
    resolution: float
    bounds: tuple[float, float]  # what a working stove can show
    weight: float = 1.0  # in the distance, until an engineer changes it


def table_of(rows: Iterable[Mapping[str, float]], names: Sequence[str]) -> Floats:
    """One row per case and one column per name, with NaN for what is unknown."""
    table = [[values.get(name, np.nan) for name in names] for values in rows]
    return np.array(table, dtype=np.float64).reshape(len(table), len(names))


def known(values: Mapping[str, float | None]) -> Values:
    return {name: float(v) for name, v in values.items() if v is not None and np.isfinite(v)}

"""The approved dome cases of one battery, ready to be searched."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from casebase.dome.case import ATTRIBUTES, NAMES, DomeSettings, Move
from casebase.retrieval.attribute import Values, table_of
from casebase.retrieval.index import Index


@dataclass(frozen=True, slots=True)
class Match:
    case_id: int
    move: Move
    distance: float


class MoveLibrary:
    """Each stove has its own valves and meter bias, so it draws only on its own cases."""

    def __init__(self, moves: Mapping[int, Move], settings: DomeSettings | None = None) -> None:
        self.moves, self.settings = moves, settings or DomeSettings()
        self._ids: dict[str, list[int]] = {}
        for case_id, move in moves.items():
            self._ids.setdefault(move.stove, []).append(case_id)
        self._indexes: dict[str, Index] = {}
        self.usual_ratios: dict[str, float] = {}  # air/gas
        for stove, ids in self._ids.items():
            table = table_of((moves[case_id].values for case_id in ids), NAMES)
            self._indexes[stove] = Index(ATTRIBUTES, table, self.settings.weights)
            ratios = table[:, NAMES.index("gas_air_ratio")]
            if np.isfinite(ratios).any():
                self.usual_ratios[stove] = 1 / float(np.nanmedian(ratios))

    def similar(self, stove: str, values: Values, other_than: int | None = None) -> Match | None:
        """The nearest case, if it is under the threshold."""
        if stove not in self._indexes:
            return None
        found = self._indexes[stove].nearest(values, 1 if other_than is None else 2)
        for row, distance in zip(found.rows, found.distances, strict=True):
            case_id = self._ids[stove][row]
            if case_id != other_than and distance <= self.settings.max_distance:
                return Match(case_id, self.moves[case_id], float(distance))
        return None

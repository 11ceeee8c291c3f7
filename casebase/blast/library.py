"""The approved cases of one battery, ready to be searched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Self

from msgspec import Struct

from casebase.blast.case import ATTRIBUTES, NAMES, PUBLISHED, Blow
from casebase.retrieval.attribute import Floats, table_of
from casebase.retrieval.index import Index, Matches


class Method(StrEnum):
    ADAPTED = "adapted"
    PUBLISHED = "published"


class BlastSettings(Struct, frozen=True):
    method: Method = Method.ADAPTED
    weights: dict[str, float] = {}  # in place of the attributes' own
    min_cases: int = 20  # with fewer, a forecast carries a warning
    max_distance: float = 2.0  # as it does if the nearest case is farther, in standard deviations


@dataclass(frozen=True)
class Library:
    """Holds only the attributes. Curves are large, so they are fetched once a case is retrieved."""

    ids: Sequence[int]
    table: Floats  # one row per id and one column per ATTRIBUTES
    fetch: Callable[[Sequence[int]], Mapping[int, Blow]]
    settings: BlastSettings

    @classmethod
    def of(cls, cases: Sequence[Blow], settings: BlastSettings | None = None) -> Self:
        """From cases in memory, whose ids are their positions."""
        table = table_of((case.values for case in cases), NAMES)
        by_id = dict(enumerate(cases))
        return cls(range(len(cases)), table, lambda _: by_id, settings or BlastSettings())

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> Index:
        return Index(ATTRIBUTES, self.table, self.settings.weights)

    @cached_property
    def published_index(self) -> Index:
        return Index(PUBLISHED, self.table[:, : len(PUBLISHED)], self.settings.weights)

    def retrieve(self, index: Index, query: Blow, k: int) -> tuple[Matches, list[Blow]]:
        """The nearest cases. A past blow that is forecast again never sees its own case."""
        matches = index.nearest(query.values, k + 1)
        ids = [self.ids[row] for row in matches.rows]
        found = self.fetch(ids)
        cases = [found[case_id] for case_id in ids]
        keep = [rank for rank, case in enumerate(cases) if not _same_blow(case, query)][:k]
        kept = Matches(matches.rows[keep], matches.distances[keep], matches.gaps[keep])
        return kept, [cases[rank] for rank in keep]


def _same_blow(case: Blow, query: Blow) -> bool:
    return case.start_ms is not None and (case.stove, case.start_ms) == (
        query.stove,
        query.start_ms,
    )

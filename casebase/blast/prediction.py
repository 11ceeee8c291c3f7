"""What a forecast says, and the cases that it rests on."""

from collections.abc import Sequence

from msgspec import Struct

from casebase.blast.library import Library, Method
from casebase.retrieval.attribute import Floats, Values, known
from casebase.retrieval.index import Index, Matches
from stoveops.process.advice import Phrase

MAX_CITED = 7


class Citation(Struct):
    case_id: int
    distance: float
    share: float  # of the forecast
    values: Values
    gaps: Values  # from the query, in standard deviations


class Prediction(Struct, kw_only=True):
    """Curves have a point a minute from the start of the blow, and are empty if there are none."""

    method: Method
    blast: list[float] = []
    low: list[float] = []  # the 90% band
    high: list[float] = []
    outlet: list[float] = []  # before the mixer
    set_point: float | None = None
    minutes_to_loss: float | None = None  # from the start of the blow; may lie past its end
    case_count: int = 0  # how many cases were combined
    citations: list[Citation] = []  # the nearest of them
    ignored: list[str] = []  # attributes from meters that disagree with the rest of the burn
    warnings: list[Phrase] = []


def cite(library: Library, index: Index, matches: Matches, shares: Floats) -> list[Citation]:
    return [
        Citation(
            case_id=int(library.ids[row]),
            distance=round(float(distance), 3),
            share=round(float(share), 4),
            values=_named(index.names, library.table[row, : len(index.names)]),
            gaps=_named(index.names, gaps),
        )
        for row, distance, share, gaps in zip(
            matches.rows, matches.distances, shares[:MAX_CITED], matches.gaps, strict=False
        )
    ]


def points(curve: Floats) -> list[float]:
    return curve.round(1).tolist()


def _named(names: Sequence[str], row: Floats) -> Values:
    return known(dict(zip(names, row.round(2), strict=True)))

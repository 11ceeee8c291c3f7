"""The paper's forecast: the mean curve of the nearer cluster among the k nearest cases."""

import numpy as np

from casebase.blast.case import Blow
from casebase.blast.curves import blow_table
from casebase.blast.library import Library, Method
from casebase.blast.prediction import Prediction, cite, points
from casebase.retrieval.attribute import Floats


def neighbour_count(cases: int) -> int:
    """The paper's formula is lost. The rounded root gives its k = 7 for 48 cases."""
    return max(1, round(cases**0.5))


def nearer_cluster(distances: Floats) -> int:
    """How many of the sorted distances fall in the nearer of two clusters, by exact 2-means."""
    if distances[0] == distances[-1]:
        return len(distances)

    def scatter(size: int) -> float:
        return sum(float(part.var()) * len(part) for part in np.split(distances, [size]))

    return min(range(1, len(distances)), key=scatter)


def published_forecast(library: Library, query: Blow) -> Prediction:
    index = library.published_index
    matches, cases = library.retrieve(index, query, neighbour_count(len(library)))
    if not cases:
        return Prediction(method=Method.PUBLISHED)
    size = nearer_cluster(matches.distances)
    longest = max(len(case.blast_curve) for case in cases)
    curves = blow_table(cases, "blast_curve", longest, extended=False)[:size]
    return Prediction(
        method=Method.PUBLISHED,
        blast=points(np.nanmean(curves[:, np.isfinite(curves).any(axis=0)], axis=0)),
        case_count=size,
        citations=cite(library, index, matches, np.full(size, 1 / size)),
    )

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casebase.retrieval.attribute import Attribute
from casebase.retrieval.index import Index

ATTRIBUTES = [Attribute(f"a{i}", "", "", 1e-6, (0, 1)) for i in range(5)]


def query_of(row):
    return {f"a{i}": value for i, value in enumerate(row) if np.isfinite(value)}


@settings(max_examples=40)
@given(
    seed=st.integers(0, 1000),
    size=st.sampled_from([1, 5, 300, 3000]),
    k=st.integers(1, 9),
    holes=st.sampled_from([0, 0.2]),
    ties=st.booleans(),
)
def test_the_nearest_are_those_of_a_plain_search(seed, size, k, holes, ties):
    random = np.random.default_rng(seed)
    table = random.normal(size=(size + 1, 5))
    if ties:  # closer together than single precision can tell
        table = table.round() + random.normal(scale=1e-8, size=table.shape)
    table = table * [1, 20, 0.1, 3000, 5] + [0, 1300, 5, 20_000, 50]
    table[:, 1:][random.random((size + 1, 4)) < holes] = np.nan
    weights = np.array([1, 2, 0, 0.5, 1])
    index = Index(ATTRIBUTES, table[1:], query_of(weights))

    query = (table[0] - index.centre) / index.scale
    used = weights * np.isfinite(query) * np.isfinite(table[1:]).any(axis=0)
    squares = np.where(np.isnan(index.scores), 1 + query**2, (index.scores - query) ** 2)
    distances = np.sqrt(np.nan_to_num(squares) @ used / used.sum())

    found = index.nearest(query_of(table[0]), k)
    assert found.distances == pytest.approx(np.sort(distances)[:k], rel=1e-12, abs=1e-14)
    assert found.distances == pytest.approx(distances[found.rows], rel=1e-12, abs=1e-14)


def test_a_flow_in_thousands_does_not_swamp_a_pressure():
    table = np.array([[20_000, 4.0], [20_100, 6.0], [25_000, 5.0], [15_000, 5.0]])
    assert Index(ATTRIBUTES[:2], table, {}).nearest({"a0": 20_000, "a1": 6.0}, 1).rows[0] == 1


def test_a_query_with_nothing_that_carries_weight_matches_nothing():
    index = Index(ATTRIBUTES[:2], np.eye(2), {"a0": 0})
    assert len(index.nearest({"a0": 1.0}, 1).rows) == 0

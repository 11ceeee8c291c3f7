"""As many cases as a large plant would gather, drawn around a few real ones."""

import numpy as np

from casebase.retrieval.attribute import table_of


def many_like(cases, attributes, count):
    """A table of attribute values. Row n is case n's, counting round, with seeded noise."""
    table = table_of((case.values for case in cases), [each.name for each in attributes])
    drawn = table[np.arange(count) % len(table)]
    noise = np.random.default_rng(0).normal(size=drawn.shape)
    return drawn + noise * [each.resolution for each in attributes]

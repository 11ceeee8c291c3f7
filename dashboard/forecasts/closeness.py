"""How close each cited case came to the query, attribute by attribute."""

from dataclasses import dataclass
from math import exp

from django.utils.translation import gettext

from casebase.blast.case import ATTRIBUTES, Blow
from casebase.blast.prediction import Citation, Prediction
from casebase.retrieval.attribute import Attribute

FAR = 2.0  # standard deviations


@dataclass(frozen=True)
class Cell:
    value: str
    gap: float | None  # standard deviations from the query

    @property
    def closeness(self) -> float:
        """1 when equal, falling to about 0.1 at FAR."""
        return round(exp(-((self.gap or 0) ** 2) / 2), 2)

    @property
    def far(self) -> bool:
        return abs(self.gap or 0) > FAR


@dataclass(frozen=True)
class Row:
    label: str
    unit: str
    asked: str
    ignored: bool
    cells: list[Cell]


def closeness_rows(query: Blow, prediction: Prediction) -> list[Row]:
    """A row for each attribute that both the query and a cited case have."""
    return [
        Row(
            label=gettext(attribute.label),
            unit=attribute.unit,
            asked=_shown(attribute, query.values[attribute.name]),
            ignored=attribute.name in prediction.ignored,
            cells=[_cell(attribute, citation) for citation in prediction.citations],
        )
        for attribute in ATTRIBUTES
        if attribute.name in query.values
        and any(attribute.name in citation.values for citation in prediction.citations)
    ]


def _cell(attribute: Attribute, citation: Citation) -> Cell:
    name = attribute.name
    return Cell(_shown(attribute, citation.values.get(name)), citation.gaps.get(name))


def _shown(attribute: Attribute, value: float | None) -> str:
    if value is None:
        return "–"
    decimals = 0 if attribute.resolution >= 100 else 1 if attribute.resolution >= 0.5 else 2
    return f"{value:,.{decimals}f}"

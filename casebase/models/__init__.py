from casebase.models.cases import BlastCase, Case, CaseSettings, DomeCase, KeptOutCycle, Status
from casebase.models.examination import Examination
from casebase.models.forecast import Forecast
from casebase.models.publication import Edit, Publication, Subject

__all__ = [
    "BlastCase",
    "Case",
    "CaseSettings",
    "DomeCase",
    "Edit",
    "Examination",
    "Forecast",
    "KeptOutCycle",
    "Publication",
    "Status",
    "Subject",
]

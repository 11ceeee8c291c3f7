"""The rows that could fill an address, by the names that `routes.py` gives them."""

from django.contrib.auth.models import User

from casebase.models import BlastCase, CaseSettings, DomeCase, Forecast, KeptOutCycle, Publication
from inference.models import ModelVersion
from stoveops.access.models import Token
from stoveops.alarms.models import Alarm
from stoveops.audit.models import AuditEntry
from stoveops.commissioning.models import Run
from stoveops.control.models import Recommendation
from stoveops.displays.models import Display
from stoveops.pacing.models import Trial
from stoveops.plant.models import Battery, Cycle, Stove
from stoveops.shifts.models import LogEntry, Rota
from stoveops.transfer.models import ImportRun
from stoveops.upkeep.models import Retention

ROWS = {
    "battery": Battery.objects.all(),
    "stove": Stove.objects.all(),
    "cycle": Cycle.objects.filter(finished=True),
    "recommendation": Recommendation.objects.all(),
    "alarm": Alarm.objects.all(),
    "forecast": Forecast.objects.all(),
    "commissioning": Run.objects.all(),
    "import": ImportRun.objects.all(),
    "trial": Trial.objects.all(),
    "note": LogEntry.objects.filter(kind=LogEntry.Kind.STANDING),
    "handover": LogEntry.objects.filter(kind=LogEntry.Kind.HANDED_OVER),
    "display": Display.objects.all(),
    "token": Token.objects.all(),
    "user": User.objects.all(),
    "audit entry": AuditEntry.objects.all(),
    "model": ModelVersion.objects.all(),
    "blast case": BlastCase.objects.all(),
    "dome case": DomeCase.objects.all(),
    "case settings": CaseSettings.objects.all(),
    "publication": Publication.objects.all(),
    "kept-out cycle": KeptOutCycle.objects.all(),
    "retention": Retention.objects.all(),
    "rota": Rota.objects.all(),
}

from casebase.examining import carry_out
from casebase.models import Examination
from stoveops.celery import app


@app.task
def examine(examination_id: int) -> None:
    if waiting := Examination.objects.filter(pk=examination_id, flaws__isnull=True).first():
        carry_out(waiting)

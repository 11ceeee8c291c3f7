from casebase.service import current_forecasts, update_forecasts
from stoveops.background import enqueue
from stoveops.celery import app
from stoveops.control.changes import changing
from stoveops.control.chores import do_chores
from stoveops.control.tick import run_tick
from stoveops.plant.models import Battery


@app.task
def tick(battery_id: int, queued_at: float | None = None) -> None:
    """Carries no readings, so a late, lost or repeated one does no harm."""
    done = run_tick(battery_id, queued_at)
    if done.forecast_due:
        enqueue(forecast, battery_id)
    if done.chores_due:
        enqueue(do_chores, battery_id)


@app.task
def forecast(battery_id: int) -> None:
    battery = Battery.objects.get(pk=battery_id)
    update_forecasts(battery, battery.latest_ms)
    with changing(battery) as desk:
        desk.loop.forecasts = current_forecasts(battery)

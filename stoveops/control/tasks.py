from casebase.service import current_forecasts, update_forecasts
from stoveops.background import enqueue
from stoveops.celery import app
from stoveops.control.changes import changing
from stoveops.control.chores import do_chores
from stoveops.control.desk import Desk
from stoveops.control.tick import FORECAST_EVERY_MS, run_tick


@app.task
def tick(battery_id: int, queued_at: float | None = None) -> None:
    """Carries no readings, so a late, lost or repeated one does no harm."""
    done = run_tick(battery_id, queued_at)
    if done.forecast_due:
        enqueue(forecast, battery_id)
    if done.chores_due:
        enqueue(do_chores, battery_id)


@app.task(expires=FORECAST_EVERY_MS / 1000)
def forecast(battery_id: int) -> None:
    """Takes as long as thirty ticks. One that has waited too long leaves its work to the next."""
    battery = Desk.load(battery_id).battery
    update_forecasts(battery, battery.latest_ms)
    if current_forecasts(battery) != battery.loop.forecasts:
        with changing(battery) as desk:
            desk.loop.forecasts = current_forecasts(battery)

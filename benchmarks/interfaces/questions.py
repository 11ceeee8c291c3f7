"""What is asked of a route besides its bare address: long periods, and filters that find none."""

from benchmarks.interfaces.clock import ago, day_ago

YEAR = f"first={day_ago(365)}&last={day_ago(0)}"
MONTH_TREND = f"minutes=43200&end={ago(hours=5, minutes=50)}"  # to midnight, so in whole hours
OVERLAYS = "overlay=previous&overlay=best"
NEWEST = "order=newest&limit"
CASE_LISTS = ["status__exact=approved&stove=S2", "q=odd", f"q={day_ago(400)}", "o=-4", "o=-8"]

QUERIES = {
    "room:trend": ["minutes=480", "minutes=480&stove=S1"],
    "audit:index": ["words=override", "words=refractory", "stove=S9", f"day={day_ago(300)}"],
    "supervision:comparison": ["days=shift", "days=7", "days=365", "days=365&page=40"],
    "shifts:handover": [f"day={day_ago(200)}&shift=2"],
    "shifts:handover_search": ["words=refractory", "words=well"],
    "shifts:reports": [f"day={day_ago(2)}&shift={number}" for number in (0, 1)],
    "trends:data": [
        *(f"minutes={minutes}" for minutes in (10, 120, 7 * 1440, 365 * 1440)),
        f"minutes=1440&{OVERLAYS}",
        MONTH_TREND,
    ],
    "trends:battery": [f"minutes={365 * 1440}"],
    "cycles:battery": ["order=gas_per_heat", "stove=S2&order=-dome_peak&page=50"],
    "alarms:live": ["list"],
    "alarms:history": ["kind=link", "stove=S9", f"first={day_ago(300)}&last={day_ago(299)}"],
    "alarms:report": [f"first={day_ago(30)}", YEAR],
    "forecasts:accuracy": ["days=30", "days=365"],
    "api:list_readings": [f"{NEWEST}=5000"],
    "api:list_rollups": ["limit=1000", f"step=1d&{NEWEST}=365"],
    "api:list_cycles": ["limit=1000"],
    "api:list_recommendations": ["limit=1000", "status=withdrawn", "controller=guard"],
    "api:list_decisions": [f"{NEWEST}=1000", "user=nobody"],
    "api:list_forecasts": ["limit=200", "kind=update&pending=true", f"kind=start&{NEWEST}=200"],
    "api:list_alarm_events": ["limit=1000", "change=shelved"],
    "admin:audit_auditentry_changelist": ["q=refractory", "action=override", "o=2"],
    "admin:plant_cycle_changelist": ["finished__exact=0"],
    "admin:casebase_blastcase_changelist": [*CASE_LISTS, "p=1500"],
    "admin:casebase_domecase_changelist": CASE_LISTS,
}

# These take as long as what is asked for, so they have no bare address and no target.
DOWNLOADS = {
    "shifts:report_export": [f"first={day_ago(30)}&last={day_ago(1)}&rows=shifts&format=xlsx"],
    "history:export": [
        f"subject={subject}&format=csv&start={ago(hours=hours)}"
        for subject, hours in {"readings": 8, "decisions": 720, "alarms": 720}.items()
    ],
    "api:export_history": [f"start={day_ago(365)}"],
}

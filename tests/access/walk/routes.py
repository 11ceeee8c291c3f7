"""Who may use each route. The walk fails on a route that is not here, and on one that has gone.

To add one, give its view name a `Rule`. If its address has an id, `row` names the row of
`world.py` that fills it.
"""

from dataclasses import dataclass, field

# What a visitor may hold. A person's are on the battery that the route is about, if there is one.
ANYONE, READER, CREW = "anyone", "reader", "crew"  # crew is any role but viewer
SUPERVISOR, ENGINEER, SENIOR = "supervisor", "engineer", "supervisor or engineer"
ROOT, TOKEN, WRITING_TOKEN, DISPLAY = "superuser", "token", "writing token", "display"
CHIEF = "engineer of every battery"
NOBODY = "nobody"


@dataclass(frozen=True)
class Rule:
    get: str | None = READER  # None: it takes no such request
    post: str | None = None
    row: str = ""
    data: dict = field(default_factory=dict)  # to post, if a role is checked only for a valid form
    shows_battery: bool = False  # though its address names none


def action(who, row="", **data):
    return Rule(None, who, row, data)


def each(rule, namespace, names):
    return {f"{namespace}:{name}": rule for name in names.split()}


def admin(model, row, *, look=ENGINEER, add=NOBODY, change=NOBODY, delete=NOBODY):
    return {
        f"admin:{model}_changelist": Rule(look),
        f"admin:{model}_add": Rule(add, add),
        f"admin:{model}_change": Rule(look, change, row),
        f"admin:{model}_history": Rule(look, row=row),
        f"admin:{model}_delete": Rule(delete, delete, row, {"post": "yes"}),
    }


def cases(model, row):
    own = each(Rule(ENGINEER, ENGINEER), "admin", f"{model}_import {model}_export")
    usual = admin(model, row, add=ENGINEER, change=ENGINEER)
    return usual | own | {f"admin:{model}_finder": Rule(ENGINEER)}


PAGE, OPEN = Rule(), Rule(ANYONE)
NOTE = {"text": "A note", "token": "once"}

PAGES = {
    "login": Rule(ANYONE, ANYONE),
    "logout": action(ANYONE),
    "password_change": Rule(READER, READER),
    "room:language": action(ANYONE),
    "room:favicon.ico": OPEN,
    **each(PAGE, "room", "home plant plant_live overview trend stove"),
    "audit:index": PAGE,
    **each(action(SUPERVISOR, "recommendation"), "room", "approve override reject"),
    **each(action(SUPERVISOR, "stove"), "room", "set_mode start_auto"),
    "room:leave_auto": action(CREW, "stove"),
    "demo:faults": Rule(READER, CREW, shows_battery=True),
    **each(PAGE, "supervision", "queue comparison"),
    **each(PAGE, "shifts", "handover_search reports report_export"),
    **each(Rule(READER, CREW, data=NOTE), "shifts", "handover handover_sign"),
    "shifts:handover_entry": Rule(READER, SUPERVISOR, "note", NOTE),  # or its writer
    "shifts:handover_close": action(CREW, "note"),
    "shifts:handover_take": action(CREW, "handover"),
    **each(PAGE, "trends", "index battery data"),
    "cycles:battery": PAGE,
    "cycles:replay": Rule(row="cycle"),
    **each(PAGE, "health", "index live"),
    "health:healthz": OPEN,
    "health:metrics": Rule(TOKEN),
    **each(PAGE, "alarms", "index live history report catalogue"),
    "alarms:alarm": Rule(row="alarm"),
    "alarms:acknowledge": action(CREW),
    "alarms:shelve": action(SENIOR, "alarm", minutes=30, reason="Why"),  # a high one
    "alarms:unshelve": action(CREW, "alarm"),
    "alarms:restore": action(SENIOR, "alarm"),
    "alarms:remove": action(SENIOR, point="dome.S1.", reason="Why"),
    "alarms:tune": Rule(ENGINEER, ENGINEER),
    **each(PAGE, "commissioning", "index battery"),
    **each(Rule(row="commissioning"), "commissioning", "run progress download"),
    **each(action(ENGINEER), "commissioning", "start choose"),
    **each(action(ENGINEER, "commissioning"), "commissioning", "activate cancel"),
    **each(PAGE, "forecasts", "index accuracy"),
    "forecasts:detail": Rule(row="forecast"),
    **each(PAGE, "history", "index battery export map"),
    **each(Rule(row="import"), "history", "import progress"),
    "history:upload": action(ENGINEER),
    **each(action(ENGINEER, "import"), "history", "start undo discard"),
    **each(PAGE, "links", "index tags live"),
    "links:writing": action(ENGINEER),
    **each(PAGE, "pacing", "index battery live trials"),
    **each(action(SUPERVISOR), "pacing", "set_point allowance service trial_start"),
    **each(Rule(row="trial"), "pacing", "trial trial_export"),
    "pacing:trial_stop": action(SUPERVISOR, "trial"),
    **each(Rule(DISPLAY), "wall", "wall trend alarms"),
    "wall:pair": Rule(ANYONE, ANYONE),
    "wall:displays": Rule(ENGINEER, ENGINEER),
    "wall:revoke": action(ENGINEER, "display"),
}

API = {
    **each(OPEN, "api", "openapi-json openapi-view"),
    "api:api-root": Rule(NOBODY),
    "api:post_samples": action(WRITING_TOKEN),
    **each(Rule(TOKEN), "api", "get_battery export_history list_readings list_cycles list_rollups"),
    **each(Rule(TOKEN), "api", "list_recommendations list_decisions list_forecasts"),
    **each(Rule(TOKEN), "api", "list_alarms list_alarm_events"),
}

ADMIN = {
    **each(Rule(ENGINEER), "admin", "index login app_list jsi18n"),
    **each(Rule(ENGINEER), "admin", "password_change password_change_done"),
    "admin:logout": action(ENGINEER),
    "admin:<path:object_id>/": Rule(ENGINEER),  # only leads to the row's own page
    **each(Rule(NOBODY), "admin", "autocomplete view_on_site (?P<url>.*)$"),
    **admin("auth_user", "user", look=ROOT, add=ROOT, change=ROOT, delete=ROOT),
    "admin:auth_user_password_change": Rule(ROOT, ROOT, "user"),
    **admin("access_token", "token", add=ENGINEER),
    **admin("audit_auditentry", "audit entry"),
    **admin("plant_battery", "battery", add=CHIEF, change=ENGINEER),
    **admin("plant_cycle", "cycle"),
    **admin("inference_modelversion", "model"),
    **cases("casebase_blastcase", "blast case"),
    **cases("casebase_domecase", "dome case"),
    **admin("casebase_casesettings", "case settings", change=ENGINEER),
    **admin("casebase_publication", "publication", change=ENGINEER),
    **admin("casebase_keptoutcycle", "kept-out cycle"),
    **admin("shifts_rota", "rota", add=ENGINEER, change=ENGINEER, delete=ENGINEER),
    **admin("upkeep_retention", "retention", add=ENGINEER, change=ENGINEER, delete=ENGINEER),
}

RULES = PAGES | API | ADMIN

# By address, with all who may listen.
SOCKETS = {
    "ws/batteries/<slug:slug>/": {READER, TOKEN},
    "ws/batteries/<slug:slug>/screen/": {READER, TOKEN},
    "ws/wall/<slug:slug>/": {DISPLAY},
    "": {NOBODY},
}

from django.utils.translation import gettext_lazy as _

from stoveops.shifts.agreement import Wish

WISH_LABELS = {
    Wish.LESS: _("Less gas"),
    Wish.HOLD: _("Hold"),
    Wish.MORE: _("More gas"),
    Wish.NONE: _("Cannot advise"),
}
AIR_WISH_LABELS = WISH_LABELS | {Wish.LESS: _("Less air"), Wish.MORE: _("More air")}
VALVE_LABELS = {
    Wish.LESS: _("Closed further"),
    Wish.HOLD: _("Stayed"),
    Wish.MORE: _("Opened further"),
}
ARROWS = {Wish.LESS: "↓", Wish.HOLD: "–", Wish.MORE: "↑", Wish.NONE: ""}

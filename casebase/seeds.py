"""The first cases of a battery, drawn from its history. Pure, and fit to be stored as JSON."""

from msgspec import Struct

from casebase.blast.screening import Screened, cases_in
from casebase.dome.case import Move
from casebase.dome.seeding import moves_in
from stoveops.process.history import History
from stoveops.process.site import Site


class Seeds(Struct):
    cycles: list[Screened]  # with those that were kept out, and why
    moves: list[Move]


def find_seeds(site: Site, history: History) -> Seeds:
    return Seeds(cases_in(site, history), moves_in(site, history))

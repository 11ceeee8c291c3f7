"""Importing and exporting through the commands, inside the test's own database."""

import io

from django.core.management import call_command

from tests.historian.files import at, parse_standard, to_text


def command(name, *arguments):
    call_command(name, *map(str, arguments), "--battery", "test", stdout=(out := io.StringIO()))
    return out.getvalue()


def import_text(folder, text, *options):
    (folder / "export.csv").write_text(text)
    return command("import_history", folder / "export.csv", *options)


def stored(*options):
    return parse_standard(command("export_history", *options))


def standard(seconds, **signals):
    """A standard CSV with the same values for S1 at each of these times."""
    rows = ([at(second), "S1", *signals.values()] for second in seconds)
    return to_text([["time", "stove", *signals], *rows])


def cycles(count):
    """S1 alone with no state tag, a reading each 30 s, from the end of a blow."""
    rows = []
    for second in range(-300, count * 170 * 60 + 300, 30):
        burning = second % (170 * 60) < 110 * 60
        rows.append([at(second), "S1", 1250, 55 * burning, 70_000 * (not burning)])
    return to_text([["time", "stove", "dome_temp", "gas_valve", "blast_flow"], *rows])

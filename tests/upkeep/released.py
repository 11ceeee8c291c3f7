"""A site as version 0.1.0 left it, in `0.1.0.backup`. Never remake that file with newer code.

That version's demo ran, with an import, a token, a user with no role and an approval. It was
stopped with S2 in auto, a command on its way and writing enabled. Only its last five minutes of
live readings and advice were kept. `backup` then copied the SQLite tables, unmigrated.
"""

from pathlib import Path

from stoveops.upkeep.backup import archive

FILE = Path(__file__).with_name("0.1.0.backup")
PASSWORD, TOKEN = "released password", "released-token"


def rows_in(path, table):
    with archive.reading(path) as (file, manifest):
        columns = manifest.tables[table].columns
        batches = archive.read_batches(file, table)
        rows = [row for batch in batches for row in zip(*batch, strict=True)]
    return [dict(zip(columns, row, strict=True)) for row in rows]

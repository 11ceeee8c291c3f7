"""Files that wait for an engineer to check their map."""

import uuid
from typing import IO, cast

import msgspec
from django.core.files import File
from django.db import transaction

from stoveops.audit.log import record
from stoveops.historian.options import Options
from stoveops.historian.preview import preview
from stoveops.historian.tagmap import read_tag_map
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.transfer.maps import saved_map
from stoveops.transfer.models import ImportRun


def accept_upload(
    battery: Battery, user: object, file: File, map_file: File | None, encoding: str
) -> ImportRun:
    """Keep the file with its preview. One that is not a table of readings is refused unsaved."""
    known = read_tag_map(_contents(map_file)) if map_file else saved_map(battery)
    found = preview(_contents(file), battery.site, known, encoding or None)
    run = ImportRun(battery=battery, user=str(user), file_name=file.name or "")
    run.preview = msgspec.to_builtins(found)
    run.set_choices(found.draft, Options(encoding=encoding or None))
    run.upload.save(uuid.uuid4().hex, file)
    return run


def discard_upload(run: ImportRun, user: object) -> None:
    """Delete the file. What a failed import of it stored can still be undone."""
    run.upload.delete(save=False)
    with transaction.atomic():
        record(
            user,
            "import",
            say("Discarded the file {file}.", file=run.file_name),
            battery=run.battery.slug,
        )
        if run.claims.exists():
            run.save(update_fields=["upload"])
        else:
            run.delete()


def _contents(upload: File) -> IO[bytes]:
    return cast(IO[bytes], upload.file)

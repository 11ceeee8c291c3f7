"""What a collector leaves in the home folder for the one that follows it.

One collector at a time holds the seat's lock, and the system frees it when that process dies. So
whoever gets the lock knows that the note's writer has gone. No failure here stops a collector.
"""

from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from stoveops.plant.models import Battery

NOTE_NAME = "collector.json"


class Note(Struct):
    holder: str = ""  # its name on the leases
    links: list[tuple[int, str, str]] = []  # the id, slug and site file of each real link

    @property
    def batteries(self) -> dict[int, Battery]:
        return {key: Battery(pk=key, slug=slug, site_file=text) for key, slug, text in self.links}


def read_note(folder: Path) -> Note:
    try:
        return msgspec.json.decode((folder / NOTE_NAME).read_bytes(), type=Note)
    except (OSError, ValueError):
        return Note()


class Seat:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NOTE_NAME
        self._lock = FileLock(self._path.with_suffix(".lock"), blocking=False, thread_local=False)
        self._note = Note()

    def take(self) -> Note:
        """Gives the last note, which is empty while another collector has the seat."""
        if not self._lock.is_locked:
            with suppress(OSError):  # which a refusal is, too
                self._lock.acquire()
                self._note = read_note(self._path.parent)
        return self._note

    def write(self, holder: str, held: dict[int, Battery]) -> None:
        links = [
            (key, battery.slug, battery.site_file)
            for key, battery in sorted(held.items())
            if battery.site.link and not battery.simulated
        ]
        if self._lock.is_locked and Note(holder, links) != self._note:
            self._note, draft = Note(holder, links), self._path.with_suffix(".draft")
            try:
                draft.write_bytes(msgspec.json.encode(self._note))
                draft.replace(self._path)
            except OSError:  # an old site file could scale readings wrongly, so none is better
                self._note = Note()
                with suppress(OSError):
                    self._path.unlink()

    def leave(self) -> None:
        self._lock.release()

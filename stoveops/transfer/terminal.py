"""What the import commands show."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from stoveops.transfer.attempts import Watcher
from stoveops.transfer.report import Fact


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=1)
        yield lambda run: bar.update(task, description=run.state, completed=run.progress)


def as_text(facts: list[Fact]) -> str:
    lines = ("\n  ".join([f"{fact.label}: {fact.text}", *fact.details]) for fact in facts)
    return "\n".join(lines)

"""What the import commands show."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from stoveops.transfer.attempts import Watcher
from stoveops.transfer.report import Fact


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda run: bar.update(task, description=run.state, completed=run.progress)


def as_text(facts: list[Fact]) -> str:
    return "\n".join(
        "\n  ".join([f"{fact.label}: {fact.text}", *fact.details]) for fact in facts
    )  # fmt: skip

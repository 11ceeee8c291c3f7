"""`stoveops --help`. It reads the commands' source, since loading Django takes a second."""

import ast
import textwrap
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent
COMMANDS = "management/commands/[a-z]*.py"
NAME_COLUMNS = 21


def usage() -> str:
    lines = (
        textwrap.fill(
            f"  {name:{NAME_COLUMNS - 2}}{does}", 100, subsequent_indent=" " * NAME_COLUMNS
        )
        for name, does in sorted(_commands())
    )
    return "\n".join(
        [
            "Usage: stoveops COMMAND [OPTIONS]\n",
            *lines,
            "\n`stoveops COMMAND --help` gives its options. `stoveops help` lists them all.",
        ]
    )


def _commands() -> Iterator[tuple[str, str]]:
    for folder in (PACKAGE, *PACKAGE.iterdir(), PACKAGE.with_name("inference")):
        for file in folder.glob(COMMANDS):
            for node in ast.walk(ast.parse(file.read_bytes())):
                match node:
                    case ast.Assign([ast.Name("help")], ast.Constant(str(does))):
                        yield file.stem, does

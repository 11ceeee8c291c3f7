"""What the manual names exists: pages, headings, files, commands, options and variables."""

import re
from functools import cache
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/*.md"))
FOLDERS = "benchmarks casebase dashboard deploy inference static stoveops tests tools"

every_page = pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)


def text(file):
    return file.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", text(page))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def sources():
    return [path for folder in FOLDERS.split() for path in (ROOT / folder).rglob("*")]


def exists(name):
    """The manual may leave out a path's first folders."""
    return any(path.as_posix().endswith(f"/{name.rstrip('/')}") for path in sources())


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@every_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https://)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@every_page
def test_named_source_files_exist(page):
    files = re.findall(r"`(\w[\w/]*\.(?:py|js|css|html))`", prose(page))
    paths = re.findall(rf"`((?:{FOLDERS.replace(' ', '|')})/[\w./]+)`", prose(page))
    assert [name for name in files + paths if not exists(name)] == []

    modules = re.findall(r"python -m ((?:benchmarks|tests|tools)[a-z_.]*)", text(page))
    stems = [ROOT / module.replace(".", "/") for module in modules]
    assert [it for it in stems if not (it.is_dir() or it.with_suffix(".py").exists())] == []


@every_page
def test_commands_take_the_options_shown(page):
    commands = get_commands()
    for name, rest in re.findall(r"(?m)(?:^ *|`|\$\()stoveops ([a-z_]+)([^`#\n]*)", text(page)):
        assert name in commands
        parser = load_command_class(commands[name], name).create_parser("stoveops", name)
        options = r"--[\w-]+"
        assert set(re.findall(options, rest)) <= set(re.findall(options, parser.format_help()))


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in text(README)] == []


def test_the_manual_and_the_code_know_the_same_variables():
    code = [
        file for file in sources() if file.suffix == ".py" and ROOT / "stoveops" in file.parents
    ]
    read = {name for file in code for name in re.findall(r'"(STOVEOPS_\w+)"', text(file))}
    told = {name for page in DOCS for name in re.findall(r"STOVEOPS_\w+", text(page))}
    assert read == told

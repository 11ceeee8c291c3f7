import pytest
from babel.messages import Catalog

from tools import catalogue
from tools.messages import Message, find_messages, in_python, in_template

MEND = "Run `make messages`, and see docs/languages.md."


def test_each_language_has_every_message_and_is_compiled(settings):
    assert len(catalogue.CATALOGUES) == len(settings.LANGUAGES) - 1
    messages = find_messages()
    for path in catalogue.CATALOGUES:
        entries = catalogue.read(path)
        assert list(catalogue.faults(entries, messages)) == [], MEND
        assert set(catalogue.messages_of(entries)) == set(messages), MEND
        assert path.with_suffix(".mo").read_bytes() == catalogue.compiled(entries), MEND


@pytest.mark.parametrize(
    ("english", "chinese", "flags"),
    [
        ("Dome", "", []),
        ("Dome", "拱顶", ["fuzzy"]),
        ("%(stove)s: %(count)d", "%(stove)s", []),
        ("{value:.1f} kPa", "{value} kPa", []),
        ("Gas valve, %%", "煤气阀，%", []),
    ],
)
def test_a_poor_translation_is_a_fault(english, chinese, flags):
    (entries := Catalog()).add(english, chinese, flags=flags)
    assert list(catalogue.faults(entries, [Message(english)]))


def test_messages_are_found_however_they_are_marked():
    python = """
template = "Named" if early else "Named too"
say(template, stove="S1")
translation.pgettext_lazy("verb", "Change")
"""
    assert set(in_python(python)) == {
        Message("Named"),
        Message("Named too"),
        Message("Change", context="verb"),
    }
    template = """{% translate "It's 5%" %} Unmarked {{ it|default:_("None") }}
{% blocktranslate count n=2 %}{{ n }} case{% plural %}{{ n }} cases{% endblocktranslate %}"""
    assert set(in_template(template)) == {
        Message("It's 5%%"),
        Message("None"),
        Message("%(n)s case", "%(n)s cases"),
    }

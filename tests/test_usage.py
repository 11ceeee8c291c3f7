from django.core.management import get_commands, load_command_class

from stoveops.usage import usage


def test_the_help_lists_each_of_our_commands_with_its_own_summary():
    shown = " ".join(usage().split())
    ours = {name: app for name, app in get_commands().items() if app.startswith(("stove", "infer"))}
    assert "commission" in ours
    for name, app in ours.items():
        assert f" {name} {load_command_class(app, name).help}" in shown

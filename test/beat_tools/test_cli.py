"""The `beat` command's help, its arguments and its advice."""

import argparse
import sys
import sysconfig

import pytest

from beat_tools import cli


def subcommands(parser):
    yield parser
    for action in parser._actions:  # noqa: SLF001
        if isinstance(action, argparse._SubParsersAction):  # noqa: SLF001
            for child in action.choices.values():
                yield from subcommands(child)


def test_every_help_has_an_example_that_parses():
    for parser in subcommands(cli.parser()):
        assert cli.parser().parse_args(parser.epilog.split()[2:]).run


@pytest.mark.parametrize(
    "words",
    ["forget --data-dir D ada", "--data-dir D forget ada", "forget ada --data-dir D"],
)
def test_an_option_may_stand_anywhere_among_the_words(words):
    found = cli.parser().parse_args(["operators", *words.split()])

    assert (found.action, found.name, found.data_dir) == ("forget", "ada", "D")


def test_an_option_may_stand_among_the_logs():
    assert cli.parser().parse_args(["train", "a", "-o", "m", "b"]).logs == ["a", "b"]


@pytest.mark.parametrize(("managed", "in_venv"), [(True, False), (True, True), (False, False)])
def test_a_missing_library_is_named_with_a_way_to_install_it_that_pep_668_allows(
    beat, monkeypatch, tmp_path, managed, in_venv
):
    for module in [name for name in sys.modules if name.startswith("beat_tools.play")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "pygame", None)
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path) if in_venv else sys.prefix)
    monkeypatch.setattr(sysconfig, "get_path", lambda _: tmp_path)
    (tmp_path / ("EXTERNALLY-MANAGED" if managed else "os.py")).touch()

    said = beat.refuses("play")

    assert "-m pip install pygame-ce" in said
    assert ("venv --system-site-packages" in said) == (managed and not in_venv)

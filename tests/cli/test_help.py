"""Help and usage errors in a terminal 80 columns wide."""

import inspect
import re
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from rtlda_cli.cli.app import COMMANDS, build
from rtlda_cli.cli.flags import flag, plain_problem

APP = build(COMMANDS)
TOP = typer.main.get_command(APP)


def help_of(*words, app=APP):
    result = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "80"})
    assert result.exit_code == 0
    shown = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)  # CI asks for colour
    assert max(map(len, shown.splitlines())) <= 80
    return shown


def unwrapped(text):
    return " ".join(text.replace("│", " ").split())


def test_every_summary_is_whole():
    shown = unwrapped(help_of())
    for name, command in TOP.commands.items():
        assert f"{name} {command.help.splitlines()[0]}" in shown


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_under_its_heading_with_all_of_its_text(name):
    panels = dict(re.findall(r"╭─ (.*?) ─+╮(.*?)╰", help_of(name), re.S))
    for parameter in TOP.commands[name].params:
        if parameter.opts[0].startswith("-"):
            panel = unwrapped(panels[parameter.rich_help_panel])
            assert all(spelled in panel.split() for spelled in parameter.opts)
            assert parameter.help in panel


@pytest.mark.parametrize("name", [None, *COMMANDS])
def test_examples_and_prose_keep_their_lines(name):
    command = TOP.commands[name] if name else TOP
    shown = [line.strip() for line in (help_of(name) if name else help_of()).splitlines()]
    _, details = inspect.cleandoc(command.help).split("\n\n", 1)
    assert f"rtlda {name or 'evaluate'}" in details.split("Example")[1]
    for line in details.splitlines():
        assert line.strip() in shown


def test_help_text_is_not_markup():
    text = "As in [a-z]+|[/b] or [bold]."
    app = typer.Typer(rich_markup_mode="rich")

    @app.command()
    def command(pattern: Annotated[str, flag("Heading", "X", text)] = ""):
        pass

    assert text in help_of(app=app)


def test_a_usage_error_is_one_plain_line(sh):
    done = sh("COLUMNS=80 rtlda evaluate --k 1,000", status=2)
    last = done.stderr.splitlines()[-1]
    assert last.startswith("Error: Invalid value for '--k'") and last.endswith("Write 1000, not 1,000.")
    assert not done.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_every_bad_value_gets_plain_words(name):
    command, problems = TOP.commands[name], []
    for parameter in command.params:
        for value in ("0.2", "zz", "-1", "9" * 5000):
            try:
                command.make_context(name, [f"{parameter.opts[0]}={value}"])
            except typer.BadParameter as error:
                problems.append(plain_problem(error))
            except typer.TyperException:  # a switch, which takes no value
                pass
    assert problems
    assert not re.search("Value error|Input should|string|valid ", " ".join(problems))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("evaluate --epmc 0.2", "'--epmc': '0.2' is not one of 'smoothed', 'hyodo', 'rmt'."),
        ("evaluate --cv x", "'--cv': 'x' is not a whole number"),
        ("fit --seed -1", "Give 0 or more."),
        ("preprocess --floor x", "'--floor': 'x' is not a number, or none."),
    ],
)
def test_a_bad_value_is_told_what_would_do(sh, arguments, words):
    assert words in sh(f"rtlda {arguments}", status=2).stderr


def test_no_arguments_show_the_help(sh):
    assert "Estimate how often" in sh("rtlda", status=2).stdout

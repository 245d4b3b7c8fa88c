import pytest
import typer

from hustings.cli import app

GROUP = {"--column", "--ignore", "--day-first", "--year", "--aliases", "--skip-bad"}
COMMANDS = ["forecast", "explain", "polls", "average", "night", "backtest", "pollsters", "check"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_that_reads_polls_has_the_group(name):
    command = typer.main.get_command(app).commands[name]
    options = {option for parameter in command.params for option in parameter.opts}
    assert options >= GROUP
    assert ("--race" in options) == (name != "night")


@pytest.mark.slow
def test_the_options_reach_the_reader(run, tmp_path):
    file = tmp_path / "polls.csv"
    file.write_text("Who,Date,n,A,B\nAsh,03/04/2021,600,50,40\nElm,03/04/2021,600,90,80\n")
    mapped = [f"--column={pair}" for pair in ("pollster=Who", "Okafor=A", "Lindqvist=B")]
    out = run("average", file, "Okafor", "Lindqvist", *mapped, "--day-first", "--skip-bad").out
    assert "on 3 April 2021" in out
    assert "1 poll from 2 rows" in out

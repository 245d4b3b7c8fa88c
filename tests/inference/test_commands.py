import json
import subprocess
import sys

import pytest

from hustings import inference


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("moe 47 44 --n 800", "lead of 3.0 points could be chance: its margin of error is ±6.6"),
        ("moe 40 55 --n 800", "lead of 15.0 points is more than chance explains"),
        ("moe 10 40 35 --n 800", "40% minus 35%"),
        ("moe 47 47 --n 800", "no lead"),
        ("moe 100 0 --n 10", "more than chance explains.\n100% minus 0%: 95% interval +52.1"),
        ("moe 0.5% --n 2000", "0.5%: 95% interval 0.3% to 0.9%"),
        ("moe --n 1000 --level 99", "99% margin of error of ±4.1"),
        ("moe --n 2000 --design-effect 2", "±3.1"),
        ("sample-size 3", "1,068 people"),
        ("sample-size 3 --lead", "4,269 people"),
        ("sample-size --detect 47-44", "7,929 people"),
        ("change 47-44 45-46 --n 800 --n 1000", "lead of -4.0 points could be chance"),
        ("change 40 50 --n 800", "share of +10.0 points is more than chance"),
        ("pool 47-44 45-46 52-40 --n 800", "is +4.7 points"),
        (
            "pool 40 50 --n 3000 --n 1000",
            "42.5% (95% interval 41.0% to 44.0%).\nThey differ by more",
        ),
        ("association 290/1,635 177/1188", "odds ratio is 1.232 (95% interval 1.004 to 1.51;"),
        ("screening --prevalence 0.025% --sensitivity 99 --specificity 99", "2.4% have"),
        ("screening --prevalence 50 --sensitivity 99 --specificity 99.999", "99.999% have"),
        ("pool 47 44 --n 1,200", "2,400 people"),
        ("pool 47 44 --n 20,000", "40,000 people"),
    ],
)
def test_answers_in_words_and_in_json(run, command, words):
    plain, data = run(*command.split()), run(*command.split(), "--json")
    assert (plain.status, plain.err) == (0, "")
    assert words in plain.out
    assert json.loads(data.out)["text"].split() == plain.out.split()


def test_json_holds_fractions(run):
    answer = json.loads(run("moe", 47, 44, "--n", 800, "--json").out)
    assert [share["value"] for share in answer["shares"]] == [0.47, 0.44]
    assert answer["lead"]["low"] == inference.lead_interval(0.47, 0.44, 800).low
    assert answer["lead"]["significant"] is False


@pytest.mark.parametrize(
    "typed",
    [
        ["47.5%", "44%", "--n", "1,000"],
        ["47,5", "44,0", "--n", "1.000"],
        ["47.5 %", " 44", "-n", "1 000", "--level", "0.95"],
        ["47.5-44", "--n", "1000", "--level", "95%"],
        ["47.5/44", "--n", "1000"],
        ["47.5,", "44", "--n", "1000"],
    ],
)
def test_figures_as_people_type_them(run, typed):
    assert run("moe", *typed) == run("moe", 47.5, 44, "--n", 1000)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("moe 0.47 0.44 --n 800", "Write 47 for 47%"),
        ("moe 60 50 --n 800", "add up to 110%"),
        ("moe 147 --n 800", "from 0 to 100"),
        ("moe nan --n 800", "'nan'"),
        ("moe [bold]47 --n 800", "'[bold]47'"),
        ("moe 47 --n 0", "--n is '0'"),
        ("moe 47 --n 80.5", "whole number"),
        ("moe 47 --n 800 --level 100", "--level"),
        ("moe 47 --n 800 --level 0.05", "--level"),
        ("moe 47 --n 800 --design-effect 0", "--design-effect"),
        ("moe 47 44 6 4 --n 800", "give only the top two"),
        ("change 47,44 45,46 --n 800", "Write 47-44 for two shares, or 47.44 for one"),
        ("change 47 44 --n 800,1000", "--n 800 --n 1000"),
        ("pool 47 44 50 --n 800,900,700", "--n 800 --n 900 --n 700"),
        ("sample-size 3 --power 90", "--power has no effect"),
        ("sample-size", "Give either"),
        ("sample-size 0", "The margin"),
        ("sample-size --detect 47-47", "is a tie"),
        ("change 47 45-46 --n 800", "in the same way"),
        ("change 47-44-3 45-46 --n 800", "cannot be read"),
        ("pool 47 45 46 --n 800 --n 900", "2 times for 3 polls"),
        ("pool 47 --n 800", "two polls or more"),
        ("association 1635/290 177/1188", "size last"),
        ("association 0/10 0/12", "no gap"),
        ("screening --prevalence 1 --sensitivity 0.99 --specificity 99", "--sensitivity is 0.99"),
    ],
)
def test_bad_input_gets_one_message(run, command, words):
    status, out, err = run(*command.split(), "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


@pytest.mark.slow
def test_a_margin_of_error_does_not_wait_for_heavy_libraries():
    script = "import sys, hustings.inference; print({'scipy.stats', 'altair'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

"""Polls of French and Brazilian elections held in two rounds."""

import json
from functools import cache

import pandas as pd

from hustings.world.files import path, read_csv
from hustings.world.polls.surveys import surveys

FAMILIES = "polls/france_first_rounds_1965-2019.csv"
FRANCE_2017 = "polls/france_president_2017.json"
FRANCE_2022 = "polls/france_president_2022.csv"
ROUNDS = {"premier_tour": 1, "second_tour": 2, "Premier tour": 1, "Deuxième tour": 2}


def french_families(kind: str) -> pd.DataFrame:
    """First rounds by political family. `kind` is "president" or "legislatives"."""
    rows = read_csv(FAMILIES).query("type == @kind and sondage not in ['result', 'seats']")
    shares = rows.filter(like="nb").drop(columns="nbother")
    return surveys(
        FAMILIES, shares, pollster=rows["sondage"], end=rows["date"], n=rows["samplesize"]
    )


def french_family_results(kind: str) -> pd.DataFrame:
    rows = read_csv(FAMILIES).query("type == @kind and sondage == 'result'")
    return rows.set_index("dateelection").filter(like="nb")


def france_2017() -> pd.DataFrame:
    """A row a question, with its `round`. Every date in the file says 2021."""
    polls = json.loads(path(FRANCE_2017).read_bytes())["sondages"].values()
    asked = [
        (poll | {"round": number}, question["intentions"])
        for poll in polls
        for key, number in ROUNDS.items()
        for question in poll.get(key, ())
    ]
    rows = pd.DataFrame([poll for poll, _ in asked])
    return surveys(
        FRANCE_2017,
        pd.DataFrame([shares for _, shares in asked]).assign(round=rows["round"]),
        pollster=rows["institut"],
        start="2017" + rows["date_debut"].str[4:],
        end="2017" + rows["date_fin"].str[4:],
        n=rows["interroges"],
    )


@cache
def france_2022() -> pd.DataFrame:
    """A row a question, with its `round`."""
    question = ["id", "tour", "hypothese"]
    answers = read_csv(FRANCE_2022).fillna({"hypothese": ""})
    rows = answers.groupby(question).first()
    shares = answers.pivot_table(index=question, columns="candidat", values="intentions")
    return surveys(
        FRANCE_2022,
        shares.assign(round=shares.index.get_level_values("tour").map(ROUNDS)),
        pollster=rows["nom_institut"],
        start=rows["debut_enquete"],
        end=rows["fin_enquete"],
        n=rows["echantillon"],
    )


def french_first_round() -> pd.DataFrame:
    """Of each survey of 2022, the line-up with the most of the last poll's names, and no more."""
    questions = france_2022().query("round == 1").drop(columns="round")
    listed = questions.notna()
    differences = (listed != listed.iloc[-1]).sum(axis=1)
    nearest = differences.groupby([questions["pollster"], questions["end"]]).idxmin()
    return questions.loc[nearest.sort_values()]


def french_runoffs() -> pd.DataFrame:
    """Macron against Le Pen, in 2017 and 2022."""
    questions = pd.concat([france_2017(), france_2022()], ignore_index=True).query("round == 2")
    return questions.dropna(subset=["Emmanuel Macron", "Marine Le Pen"])


def brazil(round_: str) -> pd.DataFrame:
    """Shares of valid votes: the files have blank, null and undecided inside their 100."""
    name = f"polls/brazil_2022_round{round_}.csv"
    rows = read_csv(name).rename(columns=str.casefold)
    named = rows.filter(["lula", "bolsonaro", "ciro", "tebet", "outros"]).rename(columns=str.title)
    return surveys(
        name,
        100 * named.div(named.sum(axis=1), axis=0),
        pollster=rows["instituto"],
        end=rows["data"],
        published=rows["data divulgação"].str[:10],
    )

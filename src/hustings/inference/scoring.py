"""Polls against results."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.inference import checks
from hustings.inference.checks import Column
from hustings.inference.leads import LeadMethod, lead_interval


def poll_errors(
    first: ArrayLike,
    second: ArrayLike,
    n: ArrayLike,
    result: ArrayLike,
    *,
    level: float = 0.95,
    method: LeadMethod = "multinomial",
    design_effect: ArrayLike = 1,
) -> pd.DataFrame:
    """Score each poll against the result. The error is the poll's lead minus the real one.

    A tied poll did not pick the winner. If `first` is a Series, its row labels are kept.

    Args:
        first: The first candidate's share in each poll, from 0 to 1.
        second: The second candidate's.
        n: Each poll's size.
        result: The first candidate's lead in the vote.
        level: The confidence level.
        method: "multinomial" or "two-party", as in `lead_standard_error`.
        design_effect: The factor by which weighting multiplies the variance.

    Returns:
        A row a poll: `lead`, `low`, `high`, `result`, `error`, `covered` and `right_winner`.

    Examples:
        >>> poll_errors([0.47, 0.44], [0.44, 0.46], 800, -0.01).right_winner.tolist()
        [False, True]
    """
    checks.sample("first", first)
    lead = lead_interval(first, second, n, level=level, method=method, design_effect=design_effect)
    truth = checks.fractions("result", result, lowest=-1)
    checks.paired(first=first, second=second, n=n, result=result)
    return pd.DataFrame(
        {
            "lead": lead.value,
            "low": lead.low,
            "high": lead.high,
            "result": truth,
            "error": lead.value - truth,
            "covered": lead.covers(truth),
            "right_winner": np.sign(np.round(lead.value, 12)) == np.sign(np.round(truth, 12)),
        },
        index=first.index if isinstance(first, pd.Series) else None,
    )


def accuracy(errors: pd.DataFrame, *, by: Column | None = None, fewest: int = 1) -> pd.DataFrame:
    """Sum up `poll_errors`: in all, or by each poll's pollster, grade, race or any other label.

    Args:
        errors: The table from `poll_errors`.
        by: A label for each poll. Polls without one form the group "(none)".
        fewest: Groups with fewer polls are left out.

    Returns:
        A row a group: its number of polls, their mean, median, absolute and root mean square
        errors, and the shares `covered` and with the `right_winner`.

    Examples:
        >>> errors = poll_errors([0.47, 0.44], [0.44, 0.46], 800, -0.01)
        >>> accuracy(errors, by=["Acme", "Best"]).right_winner.to_dict()
        {'Acme': 0.0, 'Best': 1.0}
    """
    needed = ["error", "covered", "right_winner"]
    if not isinstance(errors, pd.DataFrame) or not set(needed) <= set(errors.columns):
        raise InputError("errors must be the table that poll_errors returns.")
    for column in needed:
        checks.numbers(f"errors.{column}", errors[column])
    names = ["all"] * len(errors) if by is None else checks.labels("by", by, missing="(none)")
    checks.paired(errors=errors["error"], by=by)
    scored = errors.assign(absolute=errors["error"].abs(), square=errors["error"] ** 2)
    table = scored.groupby(pd.Index(names, name=getattr(by, "name", None))).agg(
        polls=("error", "size"),
        mean_error=("error", "mean"),
        median_error=("error", "median"),
        mean_absolute_error=("absolute", "mean"),
        rmse=("square", "mean"),
        covered=("covered", "mean"),
        right_winner=("right_winner", "mean"),
    )
    table["rmse"] **= 0.5
    return table[table["polls"] >= checks.count("fewest", fewest)]

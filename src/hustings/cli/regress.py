"""`hustings regress`: a regression on any table."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from hustings.cli.options import JsonOption
from hustings.cli.typed_figures import read_level
from hustings.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from hustings.tables import Table

app = typer.Typer()


@app.command()
def regress(
    file: Annotated[
        str, typer.Argument(help="A CSV, TSV, Excel, Parquet or JSON table.", metavar="FILE")
    ],
    formula: Annotated[
        str,
        typer.Argument(
            help="Such as 'vote ~ income + (1 | state)'. Put a name with spaces between backticks.",
            metavar="FORMULA",
        ),
    ],
    reml: Annotated[
        bool, typer.Option("--reml", help="Give point estimates by REML, not the posterior.")
    ] = False,
    prior: Annotated[
        Literal["weak", "flat"], typer.Option(help="The prior on the sds between groups.")
    ] = "weak",
    predict: Annotated[
        str | None, typer.Option(help="Also predict the rows of this table.", metavar="FILE")
    ] = None,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Leave out rows with missing values.")
    ] = False,
    percent: Annotated[
        str,
        typer.Option("--level", metavar="PERCENT", help="The probability within each interval."),
    ] = "95",
    draws: Annotated[int, typer.Option(help="How many posterior draws to make.")] = 4000,
    seed: Annotated[int, typer.Option(help="The seed of the draws.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Fit a Bayesian linear or hierarchical regression, and print its summary."""
    from hustings import regression
    from hustings.regression.formula import parse
    from hustings.tables import read_table

    level = read_level("--level", percent)
    if reml and (predict or (prior, level, draws, seed) != ("weak", 0.95, 4000, 0)):
        raise InputError(
            "--reml gives point estimates only. Leave it out to use --predict, --prior, --level, "
            "--draws or --seed."
        )
    table = read_table(file, drop_total=True)
    data = table.frame
    with _about(file):
        terms = parse(formula, list(map(str, data.columns)))
    if not drop_missing:
        table.check(terms.columns, "Mend it, or leave such rows out with --drop-missing.")
    results: dict[str, Any]
    if reml:
        with _about(file):
            estimates = regression.reml(formula, data, drop_missing=drop_missing)
        design, text = estimates.design, str(estimates)
        results = {
            "method": "reml",
            "coefficients": _records(estimates.coefficients),
            "scales": _records(estimates.scales.to_frame()),
            "criterion": estimates.criterion,
            "at_boundary": estimates.at_boundary,
        }
    else:
        with _about(file):
            fit = regression.fit(
                formula, data, prior=prior, draws=draws, drop_missing=drop_missing, seed=seed
            )
        design, text = fit.design, fit.describe(level=level)
        summary, common = fit.summary(level=level), fit.coefficients.shape[1]
        results = {
            "method": "posterior",
            "prior": prior if design.groupings else None,
            "level": level,
            "coefficients": _records(summary.iloc[:common]),
            "scales": _records(summary.iloc[common:]),
            "diagnostic": vars(fit.diagnostic) if fit.diagnostic else None,
        }
        if predict:
            new = read_table(predict)
            new.check(terms.predictor_columns)
            _check_same_units(table, new, terms.predictor_columns)
            with _about(predict):
                prediction = fit.predict(new.frame, seed=seed)
            text += "\n\n" + prediction.describe(level=level)
            results["predictions"] = _records(prediction.summary(level=level), label="row")
            results["new_groups"] = prediction.new_groups
    model = {
        "formula": design.formula.text,
        "rows": len(design.data),
        "dropped": design.dropped,
        "groups": {grouping.name: len(grouping.levels) for grouping in design.groupings},
    }
    print(json.dumps({"version": 1} | model | results, indent=2) if as_json else text)


def _check_same_units(fitted: "Table", new: "Table", columns: list[str]) -> None:
    """Refuse a column of percentages that is 47 in one table and 0.47 in the other."""
    for label in columns:
        tables = [each for each in (fitted, new) if label in each.frame.select_dtypes("number")]
        wholes = [
            each.whole.get(label, 100 if each.frame[label].abs().max() > 1 else 1)
            for each in tables
        ]
        if len(set(wholes)) > 1 and any(label in each.whole for each in tables):
            first, second = ("47" if whole == 100 else "0.47" for whole in wholes)
            raise InputError(
                f"In column {label!r}, 47% is {first} in {fitted.name} but seems to be {second} in "
                f"{new.name}. Write it the same way in both, in the same kind of file."
            )


@contextmanager
def _about(file: str) -> Iterator[None]:
    """Name the file in any message about its contents."""
    from hustings.tables import source_name

    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(file)}: {error}") from None


def _records(table: "pd.DataFrame", label: str = "name") -> list[Any]:
    """A table's rows, with null where a number is undefined."""
    named = table.astype(object).where(table.notna(), None).rename_axis(label).reset_index()
    return named.to_dict("records")

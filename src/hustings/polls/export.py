"""Polls for other programs: JSON records and CSV files."""

from typing import Any

import pandas as pd

from hustings.output import csv_text
from hustings.polls.collection import USED, Polls


def as_records(polls: Polls) -> dict[str, Any]:
    """The polls with the rows that they come from, and all other rows under their reasons."""
    ledger = polls.ledger
    used = ledger[ledger["status"] == USED]
    rows: dict[str, list[int]] = {}
    for poll_id, row in zip(used["id"].tolist(), used["row"].tolist(), strict=True):
        rows.setdefault(poll_id, []).append(row)
    table = _plain(polls).astype(object)
    records = table.where(table.notna(), None).to_dict("records")
    for record in records:
        shares = {party: record.pop(party) for party in polls.parties}
        record["shares"] = {party: share for party, share in shares.items() if share is not None}
        record["rows"] = rows[record["id"]]
    dropped = ledger[ledger["status"] != USED].groupby(["source", "status", "reason"], sort=False)
    return {
        "election": polls.election,
        "read": polls.rows_read,
        "polls": records,
        "dropped": [
            {"source": source, "rows": group["row"].tolist(), "status": status, "reason": reason}
            for (source, status, reason), group in dropped
        ],
        "notes": list(polls.notes),
    }


def as_files(polls: Polls) -> dict[str, str]:
    """`polls.csv`, which reads back as the same polls, and `ledger.csv`."""
    ledger = polls.ledger.assign(end=polls.ledger["end"].dt.strftime("%Y-%m-%d"))
    return {"polls.csv": csv_text(_plain(polls)), "ledger.csv": csv_text(ledger)}


def _plain(polls: Polls) -> pd.DataFrame:
    table = polls.table
    dates = {name: table[name].dt.strftime("%Y-%m-%d") for name in ("start", "end", "published")}
    sizes = [int(n) if n % 1 == 0 else n for n in table["n"].tolist()]
    return table.assign(**dates, n=pd.Series(sizes, dtype=object))

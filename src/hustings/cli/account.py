"""The reader's account of rows, and notes, printed the same way by every command."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

from hustings.wording import count

if TYPE_CHECKING:
    from hustings.polls import Polls


def account_lines(polls: "Polls") -> list[str]:
    """What became of the rows, as plain text: a line for the total and one for each reason."""
    width = len(f"{polls.rows_read:,}")
    account = polls.account
    return [
        f"{count(len(polls), 'poll')} from {count(polls.rows_read, 'row')}:",
        *(
            f"  {rows:>{width},} {status}{reason and ': '}{reason}"
            for status, reason, rows in zip(
                account["status"], account["reason"], account["rows"], strict=True
            )
        ),
    ]


def print_account(polls: "Polls", *, err: bool = False) -> None:
    """Print the account of rows, to standard error if `err`."""
    typer.echo("\n".join(account_lines(polls)), err=err)


def print_notes(notes: Iterable[str]) -> None:
    """Print notes to standard error."""
    for note in notes:
        typer.echo(f"Note: {note}", err=True)

"""Regenerate the built-in election files from the public data.

    python scripts/build_elections.py [--check] [OFFICE ...]

With --check nothing is written, and the exit status is 1 if any file is out of date.
"""

import argparse
import sys

from hustings.datasets import derive_election
from hustings.elections import election_toml
from hustings.elections.reading import BUILTIN_FOLDER
from hustings.output import write_file

YEARS = {
    "president": range(2004, 2029, 4),
    "senate": range(2018, 2027, 2),
    "house": range(2018, 2027, 2),
    "governor": range(2018, 2027, 2),
}
HEADER = "# Written by scripts/build_elections.py. To change it, extend it in a file of your own.\n"


def main():
    parser = argparse.ArgumentParser(description="Regenerate the built-in election files.")
    parser.add_argument("offices", nargs="*", metavar="OFFICE", help=", ".join(YEARS))
    parser.add_argument("--check", action="store_true", help="only report what is out of date")
    arguments = parser.parse_args()
    for office in set(arguments.offices) - set(YEARS):
        parser.error(f"unknown office {office!r}")
    stale = {}
    for office in arguments.offices or YEARS:
        for year in YEARS[office]:
            election = derive_election(office, year)
            file, text = BUILTIN_FOLDER / f"{election.name}.toml", HEADER + election_toml(election)
            if not file.exists() or file.read_text(encoding="utf-8") != text:
                stale[file.name] = text
                print(f"{file.name} {'is out of date' if arguments.check else 'rebuilt'}")
    if arguments.check:
        sys.exit(bool(stale))
    for name, text in stale.items():
        write_file(BUILTIN_FOLDER / name, text)


if __name__ == "__main__":
    main()

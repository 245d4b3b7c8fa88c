"""Where each race and each seat is drawn."""

import math
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hustings.elections import Election

# With fewer states a map is mostly gaps, and with more races it is mostly leftovers.
FEWEST_STATES, MOST_LEFTOVERS = 8, 11
INNER_RADIUS = 0.42


@cache
def state_tiles() -> dict[str, tuple[int, int]]:
    """Each state's column and row."""
    text = Path(__file__).with_name("tiles.toml").read_text(encoding="utf-8")
    return {
        state: (column, row)
        for row, line in enumerate(tomllib.loads(text)["rows"])
        for column, state in enumerate(line.split())
        if state != ".."
    }


def map_tiles(election: Election) -> pd.DataFrame | None:
    """`race`, `label`, `column` and `row` for each tile, or None if the races are not states.

    A state with no race has a tile with no `race`. A state's further races go in a row `below`.
    """
    tiles, homes = state_tiles(), {code: race.state for code, race in election.races.items()}
    races_in = Counter(homes.values())
    placed = {
        state: code
        for code, state in homes.items()
        if state in tiles and (code == state or races_in[state] == 1)
    }
    leftovers = [code for code in homes if code not in placed.values()]
    if len(placed) < FEWEST_STATES or len(leftovers) > MOST_LEFTOVERS:
        return None
    below = max(row for _, row in tiles.values()) + 1
    start = (MOST_LEFTOVERS - len(leftovers)) // 2
    rows = [(placed.get(state, ""), state, *spot) for state, spot in tiles.items()]
    for column, code in enumerate(leftovers, start=start):
        special = election.races[code].special and homes[code]
        rows.append((code, f"{special}*" if special else code.replace("-", ""), column, below))
    table = pd.DataFrame(rows, columns=["race", "label", "column", "row"])
    return table.assign(below=table["row"] == below)


def hemicycle(count: int) -> tuple[np.ndarray, float]:
    """Spots in arcs about (0, 0), out to a radius of 1, from left to right; and a dot's radius."""
    arcs = round(math.sqrt(count / 3.7)) if count > 15 else 1
    radii = np.linspace(1, INNER_RADIUS, arcs) if arcs > 2 else np.array([1, 0.66])[:arcs]
    in_arc = np.diff(np.round(np.cumsum([0, *radii]) / radii.sum() * count).astype(int))
    radius = np.repeat(radii, in_arc)
    angle = np.concatenate([np.linspace(0, np.pi, seats) for seats in in_arc])
    order = np.lexsort((-radius, angle.round(9)))
    spots = np.column_stack([-radius * np.cos(angle), radius * np.sin(angle)])[order]
    along = (np.pi * radii / np.maximum(in_arc - 1, 1)).min()
    return spots, 0.44 * float(min(along, *-np.diff(radii), 0.3))


def block(count: int) -> tuple[np.ndarray, float]:
    """Like `hemicycle`, but in columns, for offices that do not sit together."""
    rows = max(round(math.sqrt(count / 2)), 1)
    column, row = np.divmod(np.arange(count), rows)
    gap = min(2 / max(int(column[-1]), 1), 0.3)
    return np.column_stack([(column - column[-1] / 2) * gap, (rows - 1 - row) * gap]), 0.42 * gap

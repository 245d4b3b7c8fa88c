"""Every fitted term acts, in the direction that its name says."""

import numpy as np
import pytest
from campaigns import START, forecast_of
from pinned import AS_OF, CHANGES, campaign

from hustings import InputError

PARAMETERS = START.replace(CHANGES)
ELECTION, TABLE = campaign(PARAMETERS, partition=False)


def posterior(changes, table=TABLE):
    return forecast_of(ELECTION, table, AS_OF, PARAMETERS.replace(changes)).posterior


def moved(name, race, of):
    """How far one more hundredth of a parameter moves something of a race."""
    place = [*ELECTION.races, "US"].index(race)
    before, after = (of(posterior({name: PARAMETERS.get(name) + step})) for step in (0, 0.01))
    return after[place] - before[place]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "race", "sign"),
    [
        ("nation.president", "US", -1),
        ("nation.running", "US", -1),
        ("nation.midterm", "US", -1),
        ("nation.approval.effect", "US", 1),
        ("nation.growth.effect", "US", -1),
        ("fundamentals.swing", "R9", 1),
        ("fundamentals.lean", "R4", 1),
        ("fundamentals.earlier_lean", "R4", 1),
        ("fundamentals.home", "R3", 1),
        ("fundamentals.home", "R2", 1),
        ("fundamentals.running_mate", "R6", 1),
        ("fundamentals.incumbency", "R0", 1),
        ("fundamentals.incumbency", "R7", -1),
        ("fundamentals.appointed", "R1", -1),
        ("fundamentals.overperformance", "R0", 1),
        ("fundamentals.experience", "R8", 1),
    ],
)
def test_a_coefficient_of_the_fundamentals(name, race, sign):
    assert sign * moved(name, race, lambda found: found.priors.mean) > 1e-4


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "race", "sign"),
    [
        # Polls that overstate a party are marked down for it.
        ("error.persistence", "R1", -1),
        ("error.persistence", "R2", 1),
        ("error.lean_slope", "R4", -1),
        ("error.lean_slope", "R1", 1),
        ("error.size_slope", "R4", -1),
        ("polling.registered", "US", -1),
        ("polling.adults", "US", -1),
    ],
)
def test_an_expected_error(name, race, sign):
    assert sign * moved(name, race, lambda found: found.opinion.mean) > 1e-5


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "race"),
    [
        *(
            (f"{part}.{level}", "R3")
            for part in ("walk", "error", "fundamentals")
            for level in ("national", "similar", "race")
        ),
        ("walk.campaign", "R3"),
        ("error.national_polls", "US"),
        ("error.lopsided", "R1"),
        ("error.undecided", "R3"),
        ("fundamentals.together", "US"),
        ("fundamentals.incumbents", "R0"),
        ("fundamentals.open_seat", "R2"),
        ("fundamentals.redrawn", "R2"),
        ("fundamentals.independent", "R8"),
        ("fundamentals.no_lean", "R9"),
        *(
            (f"polling.{name}", "R3")
            for name in (
                "design_effect",
                "noise",
                "house",
                "house_race",
                "stale",
                "mode",
                "population",
                "sponsor_sd",
                "sponsor_noise",
            )
        ),
    ],
)
def test_a_scale_widens(name, race):
    def sds(found):
        # At the middle scale of the tail, so that the polls' reweighting of it plays no part.
        covariances = found.opinion.covariances
        return np.sqrt(covariances[len(covariances) // 2].diagonal())

    assert moved(name, race, sds) > 1e-8


def test_firms_that_keep_polling_narrow_the_forecast_as_far_as_they_are_trusted():
    assert moved("polling.frequent", "R3", lambda found: found.opinion.sds[2]) < -1e-8


@pytest.mark.slow
def test_a_firms_record_and_a_sponsors_tilt_are_taken_off():
    own = TABLE.assign(pollster="Firm 1", sponsor="dem")
    level = posterior({}, own).opinion.mean[-1]
    assert posterior({"pollsters.Firm 1": 0.1}, own).opinion.mean[-1] < level - 0.01
    assert posterior({"polling.sponsor": 0.1}, own).opinion.mean[-1] < level - 0.01


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"error.nationl": 0.1}, "no parameter 'error.nationl'. Did you mean 'national'"),
        ({"eror.national": 0.1}, "Did you mean 'error'"),
        ({"error.national.x": 0.1}, "no parameter"),
        ({"error.national": -1}, "error.national: input should be greater"),
    ],
)
def test_a_mistyped_change_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        START.replace(changes)

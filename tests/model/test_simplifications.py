"""What the model leaves out to save time makes no difference that a reader could see."""

import pytest

import hustings
from hustings.model import observations


@pytest.mark.slow
def test_national_polls_need_not_see_a_party_that_stands_in_one_state(monkeypatch):
    def posterior():
        return hustings.forecast("us-president-2016", polls).posterior

    polls = hustings.datasets.public_polls("us-president-2016")
    quick = posterior()
    monkeypatch.setattr(observations, "LEAST_FELT", 0.0)
    whole = posterior()
    sizes = [each.observations.terms["national_walk"].loadings.nnz for each in (quick, whole)]
    assert sizes[0] < sizes[1]
    # That is a hundredth of a point.
    assert quick.opinion.mean == pytest.approx(whole.opinion.mean, abs=4e-4)
    assert quick.opinion.sds == pytest.approx(whole.opinion.sds, rel=1e-4)

"""Exact Gaussian inference on arrays, in two stages.

`integrate` turns observations into `Evidence` about a few targets, integrating out every `Term`.
`Evidence.against` weighs it against a prior, and `Mixture` holds the result.
"""

from hustings.engine.evidence import Evidence, Update
from hustings.engine.fit import Fit, Smoothed, integrate
from hustings.engine.layout import TooLargeError
from hustings.engine.mixture import Mixture, scale_mixture
from hustings.engine.terms import Term, compressed, crossed, decay, effects, indicators, walk
from hustings.engine.threads import one_thread

__all__ = [
    "Evidence",
    "Fit",
    "Mixture",
    "Smoothed",
    "Term",
    "TooLargeError",
    "Update",
    "compressed",
    "crossed",
    "decay",
    "effects",
    "indicators",
    "integrate",
    "one_thread",
    "scale_mixture",
    "walk",
]

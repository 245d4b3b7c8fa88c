"""The vintages with the longest histories, reading the data included."""

from _measure import python

for election in ("us-president-2028", "us-house-2026"):
    cost = python("-m", "hustings", "calibrate", election)
    print(f"{cost.seconds:5.0f} s {cost.megabytes:4.0f} MB  hustings calibrate {election}")

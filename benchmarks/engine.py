"""The engine against a dense solve of The Economist's problem, and against its own arithmetic."""

import numpy as np
from _measure import economist_problem, seconds

import hustings
from hustings import engine


def operations(fit):
    """Floating-point operations in the dense kernels of `engine.integrate`."""
    total = fit._layout.border.shape[1] ** 3 / 3
    for group in fit._groups:
        columns, steps = len(group.columns), group.filter._steps
        for step in steps:
            rows, states = step.later.shape
            total += 2 * rows**2 * states + rows**3 / 3 + rows**2 * columns + rows * columns**2
            if len(steps) > 1:
                total += 3 * rows * states**2 + rows**2 * states + 4 * rows * states * columns
    return total


economist, problem = economist_problem()
with engine.one_thread():
    square = np.random.default_rng(0).normal(size=(1000, 1000))
    peak = 2e9 / seconds(lambda: square @ square)
    fast = seconds(lambda: economist.solve(problem), 41)
    dense = seconds(lambda: economist.solve_densely(problem), 21)
threaded = seconds(lambda: economist.solve_densely(problem), 21)
print(f"Engine {fast * 1e3:.1f} ms")
print(f"Dense, one thread {dense * 1e3:.1f} ms: {dense / fast:.1f} times as long")
print(f"Dense, all threads {threaded * 1e3:.1f} ms: {threaded / fast:.1f} times as long")

print(f"A large matrix product runs at {peak / 1e9:.0f} GFLOP/s on one thread.")
observed = hustings.forecast("us-president-2016").posterior.observations
for name, job in {
    "The Economist's problem": lambda: economist.integrate(problem),
    "us-president-2016": lambda: engine.integrate(
        observed.values, observed.noise, observed.design, observed.terms, groups=observed.groups
    ),
}.items():
    count, time = operations(job()), seconds(job, 41)
    print(
        f"{name}: {count / 1e6:.0f} MFLOP would take {count / peak * 1e3:.1f} ms, "
        f"and stage one takes {time * 1e3:.1f} ms: {time * peak / count:.1f} times as long"
    )

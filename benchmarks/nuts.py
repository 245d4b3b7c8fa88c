"""Two posteriors by the engine, and by NumPyro's NUTS run to 400 effective draws.

    python benchmarks/nuts.py [economist] [parliament]

One is The Economist's problem, and the other the Bundestag of 2021 from its last five weeks of
polls. Both methods have the same normal likelihood and priors. The sampler gets the non-centred
form, and draws in batches until all of election-day opinion has the effective size.
"""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import pandas as pd
from _measure import economist_problem, seconds
from numpyro import distributions
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS

import hustings
from hustings.model import solve

EFFECTIVE, WARM_UP, BATCH = 400, 300, 200
PARLIAMENT, DAYS_OF_POLLS = "de-bundestag-2021", 35


def normal(name, *shape):
    return numpyro.sample(name, distributions.Normal().expand(shape).to_event())


def economist():
    """The sampler's model, and a function that gives the exact mean and covariance."""
    facts, problem = economist_problem()
    root, days = np.linalg.cholesky(problem.covariance), problem.days_left.astype(int)
    span = np.arange(days.max() + 1)
    swing_root = np.linalg.cholesky(facts.PERSISTENCE ** np.abs(span[:, None] - span))

    def model():
        races = len(root)
        opinion = problem.prior + facts.PRIOR_SD * root @ normal("fundamentals", races)
        numpyro.deterministic("opinion", opinion)
        bias = facts.BIAS_SD * root @ normal("bias", races)
        steps = facts.STEP_SD * normal("steps", days.max(), races) @ root.T
        path = opinion + bias + jnp.vstack([jnp.zeros(races), jnp.cumsum(steps, axis=0)])
        swing = normal("level", 1) + swing_root @ normal("swing", len(span))
        mean = (problem.design * path[days]).sum(axis=1)
        mean += facts.UNADJUSTED_SD * problem.unadjusted * swing[days]
        for name, sd in facts.EFFECT_SDS.items():
            mean += sd * normal(name, problem.codes[name].max() + 1)[problem.codes[name]]
        noise = distributions.Normal(mean, np.sqrt(problem.noise))
        numpyro.sample("polls", noise, obs=problem.values)

    print(f"The Economist's problem: {len(problem.values):,} polls of {len(root)} races")
    return model, lambda: facts.solve(problem)


def parliament():
    """The same. The tails' scale is held at 1, since NUTS cannot sample its five values."""
    forecast = hustings.forecast(PARLIAMENT)
    table, parameters = forecast.polls.table, forecast.parameters
    table = table[table["end"] > pd.Timestamp(forecast.as_of) - pd.Timedelta(days=DAYS_OF_POLLS)]
    inputs = forecast.election, table, parameters.replace({"error.tail": 0.0}), forecast.as_of
    posterior = solve(*inputs)
    (prior,), observed, priors = posterior.components, posterior.observations, posterior.priors

    def drawn(name, covariance):
        variances, axes = np.linalg.eigh(covariance)
        return axes * np.sqrt(variances.clip(0)) @ normal(name, len(axes))

    def model():
        opinion = numpyro.deterministic("opinion", priors.mean + drawn("prior", prior.opinion))
        target = opinion + priors.error_mean + drawn("error and drift", prior.error + prior.drift)
        mean = observed.design.toarray() @ target
        for name, term in observed.terms.items():
            loadings = term.loadings[:, np.unique(term.loadings.indices)].toarray()
            if loadings.size and term.grows:
                times, tick = np.unique(term.time, return_inverse=True)
                sds = np.sqrt(np.diff(times, prepend=0))[:, None]
                walks = jnp.cumsum(sds * normal(name, len(times), loadings.shape[1]), axis=0)
                mean += (loadings * walks[tick]).sum(axis=1)
            elif loadings.size:
                mean += loadings @ normal(name, loadings.shape[1])
        noise = distributions.Normal(mean, np.sqrt(observed.noise))
        numpyro.sample("polls", noise, obs=observed.values)

    def exact():
        (found,) = solve(*inputs).components
        return found.update.apply(priors.mean, found.opinion, found.opinion)

    print(f"{PARLIAMENT}: {len(table):,} polls of {len(forecast.election.sides)} parties")
    return model, exact


def compare(model, exact):
    random = np.random.default_rng(0)
    fast = seconds(lambda: random.multivariate_normal(*exact(), EFFECTIVE, method="eigh"), 41)
    print(f"  The engine, with {EFFECTIVE} independent draws: {fast * 1e3:.1f} ms", flush=True)

    start = time.perf_counter()
    sampler = MCMC(NUTS(model), num_warmup=WARM_UP, num_samples=BATCH, progress_bar=False)
    batches, effective, key = [], 0, jax.random.key(0)
    while effective < EFFECTIVE:
        sampler.run(key)
        sampler.post_warmup_state, key = sampler.last_state, sampler.last_state.rng_key
        batches.append(np.asarray(sampler.get_samples()["opinion"]))
        draws = np.concatenate(batches)
        effective = effective_sample_size(draws[None]).min()
    slow = time.perf_counter() - start

    mean, covariance = exact()
    sd = np.sqrt(covariance.diagonal())
    print(f"  NUTS, {len(draws):,} draws worth {effective:,.0f}, compiling included: {slow:.0f} s")
    print(f"  The engine is {slow / fast:,.0f} times as fast.")
    print(
        f"  They agree within {(abs(draws.mean(axis=0) - mean) / sd).max():.2f} sd in every mean, "
        f"and {abs(draws.std(axis=0) / sd - 1).max():.0%} in every sd.",
        flush=True,
    )


if __name__ == "__main__":
    numpyro.enable_x64()
    problems = {"parliament": parliament, "economist": economist}
    for name in sys.argv[1:] or problems:
        compare(*problems[name]())

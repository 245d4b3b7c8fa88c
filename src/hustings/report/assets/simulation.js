// The forecast given a reader's picks, from the posterior itself: a mixture of normals of log-ratios.
// A win is a linear bound against each rival. The bounded quantities are drawn first, and an
// ordinary draw of everything is then moved by regression to agree with them (Matheron's rule).

const COORDINATES = data.posterior.shared.step.length;
const [PILOT_DRAWS, FEWEST_DRAWS, MOST_DRAWS, MARGIN_DRAWS] = [60, 1600, 6400, 800];
// What can be done in a moment: multiplications in all, and what a draw of one race is worth in them.
const [BUDGET, RACE_COST] = [1.1e8, 100];
// A race that is a sum of others is a curved bound. This allows for taking it as straight.
const BOUND_NOISE = 1e-7;

async function unpackMatrix({ step, entries }, isTriangle) {
  const numbers = await unpack(entries);
  const width = numbers.length / step.length;
  const row = (i) => numbers.subarray(i * width, i * width + (isTriangle ? i + 1 : width));
  return step.map((size, i) => new Float64Array(row(i)).map((entry) => entry * size));
}

// Ordinary draws are kept once made, each followed by its mirror image.
function departures(factors, seed) {
  const [random, made] = [randomStream(seed), []];
  const normals = new Float64Array(factors.at(-1).length);
  return (draw) => {
    while (made.length <= draw >> 1) {
      for (let i = 0; i < normals.length; i++) normals[i] = random.normal();
      const values = new Float64Array(factors.length);
      for (let i = 0; i < values.length; i++) values[i] = dot(factors[i], normals);
      made.push(values);
    }
    return made[draw >> 1];
  };
}

async function unpackPosterior() {
  const shared = await unpackMatrix(data.posterior.shared, true);
  const components = data.posterior.components.map(async ({ weight, mean, extra }, i) => {
    const factors = await unpackMatrix(extra);
    return { weight, mean: Float64Array.from(mean), factors, departure: departures(factors, 1e6 * (i + 2)) };
  });
  return { shared, departure: departures(shared, 1e6), components: await Promise.all(components) };
}

// Shares lie in one array, each race's from `STARTS[place]`. Parts come before their wholes, where
// a candidate's share is a sum of `TERMS`: pairs of another share's slot and its weight.
const IN_ORDER = Int32Array.from(data.races.keys()).sort((a, b) => data.races[a].parts.length - data.races[b].parts.length);
const STARTS = new Int32Array(data.races.length + 1);
data.races.forEach(({ candidates }, place) => (STARTS[place + 1] = STARTS[place] + candidates.length));
const SLOTS = data.races.flatMap(({ candidates }) => candidates);
const [COORDINATE, JOINS] = ["coordinate", "joins"].map((key) => Int32Array.from(SLOTS, (each) => each[key]));
const HANDICAP = Float64Array.from(SLOTS, ({ handicap }) => Math.exp(-handicap));
const TERMS = data.races.flatMap(({ candidates, parts }) =>
  candidates.map(({ party }) => {
    const terms = ([part, weight]) => data.races[part].candidates.flatMap((each, i) => (each.party === party ? [STARTS[part] + i, weight] : []));
    return parts.length ? Float64Array.from(parts.flatMap(terms)) : null;
  }),
);

function fillShares(point, shares = new Float64Array(SLOTS.length)) {
  for (let i = 0; i < IN_ORDER.length; i++) {
    const start = STARTS[IN_ORDER[i]];
    const end = STARTS[IN_ORDER[i] + 1];
    let sum = 0;
    for (let slot = start; slot < end; slot++) {
      const terms = TERMS[slot];
      let odds = 0;
      if (terms) for (let t = 0; t < terms.length; t += 2) odds += terms[t + 1] * shares[terms[t] | 0];
      else odds = COORDINATE[slot] < 0 ? 1 : Math.exp(point[COORDINATE[slot]]);
      sum += shares[slot] = odds;
    }
    for (let slot = start; slot < end; slot++) shares[slot] /= sum;
  }
  return shares;
}

// Each is `offset + slope · point[index] > 0`. Those of a whole are tangents at `centre`.
function boundsOf(picks, centre) {
  return [...picks].flatMap(([place, winner]) => {
    const { candidates, parts } = data.races[place];
    return [...candidates.keys()].filter((rival) => rival !== winner).map((rival) => {
      const pair = [candidates[winner], candidates[rival]];
      const handicap = pair[1].handicap - pair[0].handicap;
      const involved = parts.length ? parts.flatMap(([part]) => data.races[part].candidates) : pair;
      const index = involved.map((each) => each.coordinate).filter((at) => at >= 0);
      if (!parts.length) return { index, slope: index.map((at) => (at === pair[0].coordinate ? 1 : -1)), offset: handicap };
      const ratio = (point) => {
        const shares = fillShares(point).subarray(STARTS[place]);
        return Math.log(shares[winner] / shares[rival]) + handicap;
      };
      const slope = index.map((at) => (ratio(centre.with(at, centre[at] + 1e-5)) - ratio(centre)) / 1e-5);
      return { index, slope, offset: ratio(centre) - dot(slope, index.map((at) => centre[at])) };
    });
  });
}

function along({ index, slope }, point) {
  let sum = 0;
  for (let i = 0; i < index.length; i++) sum += slope[i] * point[index[i]];
  return sum;
}

// The covariance of every coordinate with a bound's quantity.
function crossCovariance(factors, { index, slope }) {
  const loadings = new Float64Array(factors.at(-1).length);
  index.forEach((at, i) => addTimes(loadings, slope[i], factors[at]));
  return Float64Array.from(factors, (row) => dot(row, loadings));
}

// Calls `use` with each of about `count` equally weighted draws. Returns the bounds' chance, and
// how many independent draws those are worth.
function drawWithin({ shared, departure, components }, bounds, count, use) {
  const random = randomStream(1);
  const common = bounds.map((bound) => crossCovariance(shared, bound));
  const cases = components.map((component) => {
    const cross = bounds.map((bound, i) => crossCovariance(component.factors, bound).map((own, j) => own + common[i][j]));
    const covariance = cross.map((row, i) => Float64Array.from(bounds, (bound, j) => along(bound, row) + (i === j) * BOUND_NOISE));
    const mean = Float64Array.from(bounds, (bound) => bound.offset + along(bound, component.mean));
    return { ...component, cross, ...positiveNormal(mean, covariance) };
  });
  const weighted = (sizes) => {
    const drawn = cases.map((each, k) => Array.from({ length: sizes[k] }, () => each.draw(random)));
    drawn.forEach((own, k) => own.forEach((each) => (each.logWeight += Math.log(cases[k].weight / own.length))));
    const top = drawn.flat().reduce((most, each) => Math.max(most, each.logWeight), -Infinity);
    for (const each of drawn.flat()) each.weight = Math.exp(each.logWeight - top) || 0;
    const masses = drawn.map((own) => total(own.map((each) => each.weight)));
    return { drawn, masses, mass: total(masses), top };
  };
  const pilot = weighted(cases.map(() => PILOT_DRAWS));
  const { drawn, mass, top } = weighted(pilot.masses.map((own) => Math.ceil((count * own) / pilot.mass) || 0));
  const point = new Float64Array(COORDINATES);
  const gaps = new Float64Array(bounds.length);
  let [owed, serial] = [0.5, 0];
  cases.forEach(({ mean, cross, solve, departure: extra }, k) => {
    // Mirror images must fall in one component.
    const start = (serial += serial & 1);
    for (const { y, weight } of drawn[k]) {
      for (owed += (count * weight) / mass; owed >= 1; owed -= 1, serial += 1) {
        const sign = serial & 1 ? -1 : 1;
        point.set(mean);
        addTimes(point, sign, departure(serial));
        addTimes(point, sign, extra(serial - start));
        for (let i = 0; i < gaps.length; i++) gaps[i] = y[i] - bounds[i].offset - along(bounds[i], point);
        const pulls = solve(gaps);
        for (let i = 0; i < pulls.length; i++) addTimes(point, pulls[i], cross[i]);
        use(point);
      }
    }
  });
  const effective = mass ** 2 / total(drawn.flat().map((each) => each.weight ** 2));
  return { logChance: top + Math.log(mass), effective };
}

function drawsFor(bounds) {
  const cost = RACE_COST * data.races.length + bounds * (COORDINATES + 2 * bounds + RACE_COST);
  return Math.max(Math.min(Math.floor(BUDGET / cost), MOST_DRAWS), FEWEST_DRAWS);
}

function winningSlot(place, shares) {
  let best = STARTS[place];
  for (let slot = best + 1; slot < STARTS[place + 1]; slot++) {
    if (shares[slot] * HANDICAP[slot] > shares[best] * HANDICAP[best]) best = slot;
  }
  return best;
}

// `picks` maps a race's place to its winner's among its candidates. Null if they cannot all happen.
function simulate(posterior, picks) {
  const given = data.posterior.bounds;
  let centre = new Float64Array(COORDINATES);
  for (const { weight, mean } of posterior.components) addTimes(centre, weight, mean);
  const hasWhole = [...picks.keys()].some((place) => data.races[place].parts.length);
  for (let pass = 0; hasWhole && pass < 2; pass++) {
    const mean = new Float64Array(COORDINATES);
    drawWithin(posterior, [...given, ...boundsOf(picks, centre)], 200, (point) => addTimes(mean, 1 / 200, point));
    centre = mean;
  }
  const bounds = [...given, ...boundsOf(picks, centre)];
  const count = drawsFor(bounds.length);
  const [shares, wins, means] = [0, 1, 2].map(() => new Float64Array(SLOTS.length));
  const every = Math.floor(count / MARGIN_DRAWS) | 1;
  const room = Math.ceil((count + 1) / every);
  const wholes = [...picks].filter(([place]) => data.races[place].parts.length);
  const fixed = Int32Array.from(data.races, (race, place) => picks.get(place) ?? race.winner ?? -1);
  const sizes = Int32Array.from(data.races, (race) => race.seats);
  const samples = new Float32Array(SLOTS.length * room);
  const seats = data.parties.map(({ held }) => new Int32Array(count + 1).fill(held));
  let kept = 0;
  const found = drawWithin(posterior, bounds, count, (point) => {
    fillShares(point, shares);
    if (wholes.some(([place, winner]) => winningSlot(place, shares) !== STARTS[place] + winner)) return;
    for (let place = 0; place < sizes.length; place++) {
      const slot = fixed[place] < 0 ? winningSlot(place, shares) : STARTS[place] + fixed[place];
      wins[slot] += 1;
      if (JOINS[slot] >= 0) seats[JOINS[slot]][kept] += sizes[place];
    }
    addTimes(means, 1, shares);
    if (kept % every === 0) for (let slot = 0, at = kept / every; slot < shares.length; slot++, at += room) samples[at] = shares[slot];
    kept += 1;
  });
  if (!(kept > count / 10)) return null;
  const before = given.length ? drawWithin(posterior, given, 500, () => {}).logChance : 0;
  return {
    chance: (Math.exp(found.logChance - before) * kept) / count,
    effective: (Math.min(found.effective, count) * kept) / count,
    seats: seats.map((own) => own.subarray(0, kept)),
    races: data.races.map(({ candidates }, place) => {
      const slots = candidates.map((_, i) => STARTS[place] + i);
      return {
        wins: slots.map((slot) => wins[slot] / kept),
        shares: slots.map((slot) => means[slot] / kept),
        samples: slots.map((slot) => samples.subarray(slot * room, slot * room + Math.ceil(kept / every))),
      };
    }),
  };
}

// The forecast given a reader's picks, from the posterior itself: a mixture of normals of log-ratios.
// A win is a linear bound against each rival. The bounded quantities are drawn first, and an
// ordinary draw of everything is then moved by regression to agree with them (Matheron's rule).

const COORDINATES = data.posterior.shared.step.length;
const [PILOT_DRAWS, FEWEST_DRAWS, MOST_DRAWS, MARGIN_DRAWS] = [60, 1500, 20000, 2000];
// What can be done in a moment: multiplications in all, and what a draw of one race is worth in them.
const [BUDGET, RACE_COST] = [2e8, 100];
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

// Each candidate's share, written into `shares[place]`. Parts come before their wholes.
const IN_ORDER = [...data.races.keys()].sort((a, b) => data.races[a].parts.length - data.races[b].parts.length);
const emptyShares = () => data.races.map((race) => new Float64Array(race.candidates.length));

function fillShares(point, shares) {
  for (const place of IN_ORDER) {
    const { candidates, parts } = data.races[place];
    const own = shares[place];
    let sum = 0;
    for (let i = 0; i < own.length; i++) {
      const { coordinate, party } = candidates[i];
      let odds = parts.length ? 0 : coordinate < 0 ? 1 : Math.exp(point[coordinate]);
      for (let p = 0; p < parts.length; p++) {
        const rivals = data.races[parts[p][0]].candidates;
        for (let j = 0; j < rivals.length; j++) if (rivals[j].party === party) odds += parts[p][1] * shares[parts[p][0]][j];
      }
      sum += own[i] = odds;
    }
    for (let i = 0; i < own.length; i++) own[i] /= sum;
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
        const shares = fillShares(point, emptyShares())[place];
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

function winnerOf({ candidates }, shares) {
  let best = 0;
  for (let i = 1; i < shares.length; i++) {
    const gap = candidates[i].handicap - candidates[best].handicap;
    if (shares[i] > shares[best] * (gap ? Math.exp(gap) : 1)) best = i;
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
  const [count, shares] = [drawsFor(bounds.length), emptyShares()];
  const every = Math.ceil(count / MARGIN_DRAWS) | 1;
  const wholes = [...picks].filter(([place]) => data.races[place].parts.length);
  const fixed = data.races.map((race, place) => picks.get(place) ?? race.winner);
  const [wins, means] = [emptyShares(), emptyShares()];
  const samples = shares.map((own) => Array.from(own, () => new Float32Array(Math.ceil((count + 1) / every))));
  const seats = data.parties.map(({ held }) => new Int32Array(count + 1).fill(held));
  let kept = 0;
  const found = drawWithin(posterior, bounds, count, (point) => {
    fillShares(point, shares);
    if (wholes.some(([place, winner]) => winnerOf(data.races[place], shares[place]) !== winner)) return;
    for (let place = 0; place < shares.length; place++) {
      const race = data.races[place];
      const winner = fixed[place] ?? winnerOf(race, shares[place]);
      const party = race.candidates[winner].joins;
      wins[place][winner] += 1;
      if (party >= 0) seats[party][kept] += race.seats;
      addTimes(means[place], 1, shares[place]);
      if (kept % every === 0) for (let i = 0; i < shares[place].length; i++) samples[place][i][kept / every] = shares[place][i];
    }
    kept += 1;
  });
  if (!(kept > count / 10)) return null;
  const before = given.length ? drawWithin(posterior, given, 500, () => {}).logChance : 0;
  return {
    chance: (Math.exp(found.logChance - before) * kept) / count,
    effective: (Math.min(found.effective, count) * kept) / count,
    seats: seats.map((own) => own.subarray(0, kept)),
    races: data.races.map((_, place) => ({
      wins: Array.from(wins[place], (won) => won / kept),
      shares: Array.from(means[place], (sum) => sum / kept),
      samples: samples[place].map((own) => own.subarray(0, Math.ceil(kept / every))),
    })),
  };
}

// A page of several races: the tiles that give them away, and what follows when they do.

const posterior = unpackPosterior();
// The elements that show each race, by its place.
const nodesOf = data.races.map(() => []);
for (const node of all("[data-place]")) nodesOf[node.dataset.place].push(node);

function hundred(chances, isDecided) {
  const printed = data.shown.map((party) => data.dots.findIndex(({ outcome }) => outcome === party));
  const counts = apportioned(chances, 100, printed.filter((i) => chances[i] >= 0.01));
  const [first, second] = [...chances.keys()].sort((a, b) => chances[b] - chances[a] || printed.includes(b) - printed.includes(a));
  if (counts[first] === 100 && !isDecided) [counts[first], counts[second]] = [99, 1];
  return counts;
}

// The chance of each outcome: a party's place, "tie" or "none".
function outcomeChances(seats) {
  const counts = new Map(data.dots.map(({ outcome }) => [outcome, 0]));
  seats[0].forEach((_, draw) => {
    const winner = data.parties.findIndex(({ needed }, party) => seats[party][draw] >= needed);
    const isTie = winner < 0 && !data.tieBreak && seats.some((own) => 2 * own[draw] === data.total);
    const outcome = winner >= 0 ? winner : isTie ? "tie" : "none";
    counts.set(outcome, counts.get(outcome) + 1);
  });
  return new Map([...counts].map(([outcome, count]) => [outcome, count / seats[0].length]));
}

// Each race's sure winner, if it has one. A whole whose parts all go to one party goes to it too.
function sureWinners(picks) {
  const sure = data.races.map((race, place) => picks.get(place) ?? race.winner);
  return data.races.map(({ parts, candidates }, place) => {
    const parties = new Set(parts.map(([part]) => data.races[part].candidates[sure[part]]?.party));
    const swept = parties.size === 1 ? candidates.findIndex(({ party }) => parties.has(party)) : -1;
    return swept >= 0 ? swept : sure[place];
  });
}

function isDecided(picks) {
  const sure = sureWinners(picks);
  const possible = (race, place) => (sure[place] === null ? race.candidates : [race.candidates[sure[place]]]);
  const assured = (party) =>
    total(data.races.map((race, place) => race.seats * possible(race, place).every(({ joins }) => joins === party)));
  const isOver = data.races.every((race, place) => !race.seats || sure[place] !== null);
  return isOver || data.parties.some(({ held, needed }, party) => held + assured(party) >= needed);
}

// Who might hold the balance, the likeliest first.
function independents(races) {
  const win = ([, place, side]) => races[place].wins[data.races[place].candidates.findIndex(({ party }) => party === side)];
  const likeliest = data.loners.toSorted((a, b) => win(b) - win(a)).slice(0, 2);
  const names = likeliest.filter((loner) => win(loner) > win(likeliest[0]) / 10).map(([name]) => name);
  return listed(names, "or") || data.blanks.independents;
}

// Returns the figures in a few words.
function showVerdict(chances, seats, races, decided) {
  const name = (party) => data.parties[party].name;
  const means = data.shown.map((party) => number(meanOf(seats[party].values), data.seatDecimals));
  const ranges = data.shown.map((party) => seatRange(seats[party]));
  const [leader, ...others] = [...data.shown].sort((a, b) => chances.get(b) - chances.get(a));
  const known = { ...data.blanks, leader: name(leader), independents: independents(races) };
  let [headline, standfirst, figures] = ["", "", means];
  if (!data.control) {
    const pair = { ...known, first: name(data.shown[0]), second: name(data.shown[1]) };
    headline = say("verdict.expected", { ...pair, firsts: means[0], seconds: means[1] });
    standfirst = say("verdict.ranges", { ...pair, first_range: ranges[0], second_range: ranges[1] });
  } else if (decided) {
    headline = say(chances.get(leader) ? "verdict.decided" : "verdict.deadlock", known);
    standfirst = say("verdict.certain");
    figures = data.shown.map((party) => percent(100 * chances.get(party)));
  } else {
    const deadlocks = ["tie", "none"].filter((label) => label in data.deadlocks);
    const nobody = total(deadlocks.map((label) => chances.get(label)));
    const told = deadlocks.filter((label) => label === "tie" || chances.get(label) >= data.worthNaming);
    const rest = others.map((party) => say("verdict.other", { name: name(party), times: times(chances.get(party)) }));
    const frequency = { ...known, times: times(chances.get(leader)), others: listed(rest) };
    headline = say(`verdict.${outlook(chances.get(leader), chances.get(others[0]), nobody)}`, known);
    standfirst = [
      say(rest.length > 1 ? "verdict.frequencies" : "verdict.frequency", frequency),
      ...told.map((label) => say(data.deadlocks[label], { ...known, times: times(chances.get(label)) })),
    ].join(" ");
    figures = data.shown.map((party) => chance(chances.get(party)));
  }
  const detail = (i) => say(data.control ? "verdict.seats" : "verdict.range_alone", { ...known, mean: means[i], range: ranges[i] });
  const brief = showTop(headline, standfirst, data.shown.map((party, i) => ({ name: name(party), figure: figures[i], detail: detail(i) })));
  const counts = hundred(data.dots.map(({ outcome }) => chances.get(outcome)), decided);
  const dots = data.dots.map(({ hue }, i) => ({ hue, grade: 3, size: counts[i], name: "" }));
  const hasGrey = data.dots.some(({ outcome }, i) => outcome in data.deadlocks && counts[i]);
  if (data.control) showPieces(all(".hundred circle"), dots);
  write(one(".hundred .of"), say(hasGrey ? "verdict.dots_with_grey" : "verdict.dots"));
  return decided && data.control ? headline : brief;
}

function showHistogram(seats) {
  const own = data.shown.map((party) => seats[party]);
  const from = Math.min(data.seats[0], ...own.map((each) => each.quantile(0.001) - 1.5));
  const to = Math.max(data.seats[1], ...own.map((each) => each.quantile(0.999) + 1.5));
  put(one(".histogram").style, "cssText", `--from:${from};--to:${to}`);
  const ticks = all(".histogram [data-at]").filter(({ dataset }) => dataset.at >= from && dataset.at <= to);
  const every = Math.ceil(ticks.length / 8);
  ticks.forEach((tick, i) => put(tick, "hidden", i % every > 0));
  const rows = all(".bars").map(({ children, dataset }, i) => {
    const chances = new Float64Array(children.length);
    const width = (dataset.high - dataset.low) / children.length;
    for (const won of own[i].values) chances[Math.floor((won - dataset.low) / width)] += 1 / own[i].values.length;
    return { bars: [...children], chances };
  });
  const tallest = Math.max(...rows.map(({ chances }) => Math.max(...chances)));
  for (const { bars, chances } of rows) {
    bars.forEach((bar, i) => {
      put(bar.style, "height", `${(100 * chances[i]) / tallest}%`);
      put(bar, "title", `${bar.title.slice(0, bar.title.lastIndexOf(": "))}: ${chance(chances[i])}`);
    });
  }
}

// One race as it is shown: its two leaders from left to right, and its favourite.
function standing(place, { wins, shares, samples }, isFixed) {
  const race = data.races[place];
  const leaders = [...shares.keys()].sort((a, b) => shares[b] - shares[a]).slice(0, 2);
  const [a, b] = leaders.sort((p, q) => race.candidates[p].wing - race.candidates[q].wing || p - q);
  const gaps = samples[a].slice();
  for (let i = 0; i < gaps.length; i++) gaps[i] -= samples[b][i];
  const { low, high } = spread(gaps);
  const [ahead, win] = [race.candidates[placeOfMost(wins)], Math.max(...wins)];
  return {
    ...{ race, place, low, high, ahead, name: race.name, size: race.seats, hue: ahead.hue },
    pair: [race.candidates[a], race.candidates[b]],
    margin: race.settled ? race.margin : shares[a] - shares[b],
    grade: isFixed ? 3 : grade(win),
    odds: isFixed ? say("race.given") : chance(win),
    position: ahead.wing * (isFixed ? 1 : win),
  };
}

function showRace(now) {
  const names = now.pair.map(({ name }) => name);
  const [margin, range] = [lead(now.margin, ...names), leads(now.low, now.high, ...names)];
  for (const node of nodesOf[now.place]) {
    if (node.matches("button")) {
      paint(node, now);
      put(node, "title", `${now.name}: ${now.ahead.name}, ${now.odds}`);
      write(one(".odds", node), now.odds);
      write(one(".ahead", node), now.ahead.name);
    } else if (node.matches("tr")) {
      const bar = one(".range", node);
      put(node.dataset, "margin", String(now.margin));
      write(one(".lead", node), margin);
      write(one(".interval", node), range);
      showRange(bar, data.margins, now.high, now.margin, now.low);
      put(bar.dataset, "hue", String(now.pair[Number(now.margin < 0)].hue));
    } else {
      write(one(".favoured", node), say("race.favoured", { name: now.ahead.name, chance: now.odds }));
      write(one(".summary", node), say("race.forecast", { lead: margin, range }));
    }
  }
}

function showSeats(races) {
  const pieces = [...races, ...data.held].filter(({ size }) => size).sort((a, b) => a.position - b.position);
  for (const row of all(".key tbody tr")) {
    const own = pieces.filter(({ hue }) => hue === Number(row.dataset.hue));
    put(row, "hidden", !own.length);
    for (const cell of all("[data-count]", row)) {
      write(cell, number(total(own.filter((piece) => piece.grade === Number(cell.dataset.count)).map(({ size }) => size))));
    }
  }
  if (one(".seat-dots")) showPieces(all(".seat-dots circle"), pieces);
  all(".stack i").forEach((bar, i) => {
    paint(bar, pieces[i]);
    put(bar, "title", pieces[i].name);
    put(bar.style, "flexGrow", String(pieces[i].size));
  });
}

function showOrder(races, favourite) {
  const rowOf = ({ place }) => nodesOf[place].find((node) => node.matches("tr"));
  arrange(one("#standings tbody"), races.map(rowOf));
  if (!data.control) return;
  const { name, held, needed } = data.parties[favourite];
  const side = Number(favourite === data.right);
  const gain = (race, winner) => race.size * (race.pair[winner].joins === favourite);
  let [running, hasTipped] = [held + total(races.map((race) => gain(race, 1 - side))), false];
  write(one("#counted-for"), say("live.running_total", { name }));
  for (const race of side ? races.toReversed() : races) {
    hasTipped ||= running >= needed;
    running += gain(race, side) - gain(race, 1 - side);
    write(one(".running", rowOf(race)), String(running));
    put(rowOf(race), "className", !hasTipped && running >= needed ? "tipping" : "");
  }
}

// Returns the figures in a few words.
function showAnswer(found, picks) {
  const chances = outcomeChances(found.seats);
  const seats = found.seats.map(spread);
  const isFixed = (place) => picks.has(place) || data.races[place].winner !== null;
  const standings = found.races.map((race, place) => standing(place, race, isFixed(place)));
  standings.filter(({ race }) => !race.settled).forEach(showRace);
  // The nation comes last, and has no seat or row.
  const races = standings.slice(0, -1).sort((a, b) => b.margin - a.margin);
  showSeats(races);
  showHistogram(seats);
  showOrder(races, data.shown[placeOfMost(data.shown.map((party) => chances.get(party)))]);
  return showVerdict(chances, seats, found.races, isDecided(picks));
}

async function answerTo(picks) {
  const sure = sureWinners(picks);
  return [...picks].every(([place, winner]) => sure[place] === winner) ? simulate(await posterior, picks) : null;
}

function showPicked(picks) {
  for (const [place, winner] of picks) {
    for (const node of nodesOf[place].filter((each) => each.matches("button"))) {
      put(node, "ariaPressed", "true");
      paint(node, { hue: data.races[place].candidates[winner].hue, grade: 3 });
      write(one(".odds", node), say("race.given"));
    }
  }
}

for (const button of all("button[data-place]")) {
  const place = Number(button.dataset.place);
  const race = data.races[place];
  button.disabled = false;
  button.onclick = () => {
    // A race that cannot be given away can still be looked at.
    if (race.winner !== null || (one("#looks").checked && button.matches(".tile"))) return openRace(race.code);
    changePicks((picks) => {
      const next = (picks.get(place) ?? -1) + 1;
      picks.delete(place);
      if (next < race.candidates.length) picks.set(place, next);
    }, button);
  };
}

// The ordinary draws are made a few at a time while the reader is still reading.
posterior.then(({ departure, components }) => {
  const count = drawsFor(1);
  const prepare = (made) => {
    departure(made);
    for (const each of components) each.departure(Math.floor(made * each.weight));
    if (made < count) setTimeout(prepare, 10, made + count / 20);
  };
  setTimeout(prepare, 300, 0);
});

// A parliament: its what-ifs, and the coalition builder (#coalition=spd,green). Both choose among
// draws that the library has counted, which `what_if.pool` makes enough for any picks.

const [RESAMPLED, FEWEST_EFFECTIVE] = [20000, 100];
const pool = (async () => ({
  seats: await Promise.all(data.parties.map(({ seats }) => unpack(seats))),
  met: await Promise.all(data.pool.met.map(unpack)),
  house: await unpack(data.pool.house),
  weights: Float64Array.from(await unpack(data.pool.logWeights), (steps) => Math.exp(steps * data.pool.logStep)),
}))();
const menus = all("#suppose select");
const memberButtons = all("#builder button[data-party]");

// Equally weighted draws: each party's `seats`, and the size of the `house`.
async function answerTo(picks) {
  const { seats, met, house, weights } = await pool;
  let draws = new Int32Array(picks.size ? house.length : data.pool.own).map((_, draw) => draw);
  for (const [place, winner] of picks) draws = draws.filter((draw) => met[place][draw] === winner);
  const own = new Float64Array(draws).map((draw) => (picks.size ? weights[draw] : 1));
  const mass = total(own);
  const effective = mass ** 2 / total(own.map((weight) => weight ** 2));
  if (picks.size) {
    if (!(effective >= FEWEST_EFFECTIVE)) return null;
    const chosen = [];
    let owed = 0.5;
    own.forEach((weight, i) => {
      for (owed += (RESAMPLED * weight) / mass; owed >= 1; owed -= 1) chosen.push(draws[i]);
    });
    draws = Int32Array.from(chosen);
  }
  const drawn = (values) => draws.map((draw) => values[draw]);
  const found = { chance: Math.min(mass, 1), effective: Math.min(effective, RESAMPLED), seats: seats.map(drawn), house: drawn(house) };
  const means = found.seats.map(meanOf);
  return { ...found, whole: picks.size ? apportioned(means, Math.round(total(means))) : data.parties.map(({ whole }) => whole) };
}

// The seats of the parties at these places, and their chance of a majority.
function together({ seats, house, whole }, members) {
  const won = new Int32Array(house.length);
  for (const party of members) for (let draw = 0; draw < won.length; draw++) won[draw] += seats[party][draw];
  const spare = members.some((party) => data.parties[party].breaksTies);
  const majority = meanOf(won.map((own, draw) => 2 * own + spare > house[draw]));
  return { majority, mean: meanOf(won), whole: total(members.map((party) => whole[party])), ...spread(won) };
}

// Each party's chance of the most seats. Those that tie share the draw.
function largest({ seats, house }) {
  const [chances, parties] = [seats.map(() => 0), [...seats.keys()].filter((party) => data.parties[party].isParty)];
  house.forEach((_, draw) => {
    let [most, level] = [-1, []];
    for (const party of parties) {
      if (seats[party][draw] > most) [most, level] = [seats[party][draw], []];
      if (seats[party][draw] === most) level.push(party);
    }
    for (const party of level) chances[party] += 1 / level.length / house.length;
  });
  return chances;
}

// `rows` are in the table's first order, each with its `chances`. They are put in order of size.
function showRows(table, rows) {
  if (!table) return;
  const nodes = (table.firstOrder ??= all("tbody tr", table));
  rows.forEach(({ mean, whole, low, high, chances }, i) => {
    const range = low === high ? number(low) : say("format.short_span", { low, high });
    const texts = [number(whole), range, ...chances.map(chance)];
    all("td.number", nodes[i]).forEach((cell, column) => write(cell, texts[column]));
    showRange(one(".range", nodes[i]), [Number(table.dataset.from), Number(table.dataset.to)], low, mean, high);
  });
  arrange(table.tBodies[0], [...nodes.keys()].sort((a, b) => rows[b].mean - rows[a].mean).map((i) => nodes[i]));
}

// The hemicycle keeps its number of dots, though overhang may change the size of the house.
function showHemicycle(whole) {
  const [dots, count] = [all("#seats circle"), total(whole)];
  const pieces = (sizes) => data.parties.map(({ name, hue }, party) => ({ name, hue, grade: 3, size: sizes[party] }));
  const swatch = (piece, text) => {
    const [item, spot] = ["li", "i"].map((tag) => document.createElement(tag));
    Object.assign(spot.dataset, { hue: piece.hue, grade: piece.grade });
    item.append(spot, text);
    return item;
  };
  const seated = pieces(whole).filter(({ size }) => size);
  if (dots.length) showPieces(dots, pieces(apportioned(whole, dots.length)));
  else put(one("#seats .stack"), "hidden", true);
  write(one("#seats svg text"), String(count));
  write(one("#seats .dek"), say("seats.expected_about", { count }));
  const ranked = seated.sort((a, b) => b.size - a.size);
  arrange(one(".swatches"), ranked.map((piece) => swatch(piece, say("chart.figure", { name: piece.name, figure: piece.size }))));
}

// Returns the figures in a few words.
function showAnswer(found) {
  const most = largest(found);
  const parties = data.parties.map((party, place) => ({ ...party, ...together(found, [place]), largest: most[place] }));
  const contenders = parties.filter(({ isParty }) => isParty);
  const [leader, rival] = contenders.toSorted((a, b) => b.largest - a.largest || b.mean - a.mean);
  const isSole = grade(leader.majority) > 0;
  const key = isSole ? `grade${grade(leader.majority)}` : outlook(leader.largest, rival.largest, 0);
  const names = { leader: leader.name, rival: rival.name };
  const prize = { prize: say(isSole ? "verdict.a_majority" : "verdict.most_seats"), contest: say("verdict.for_most_seats") };
  const majority = times(total(contenders.map((party) => party.majority)));
  showHemicycle(found.whole);
  showRows(one("#seats .ranking"), data.rows.map((place) => ({ ...parties[place], chances: [most[place], parties[place].majority] })));
  const coalitions = data.coalitions.map((members) => together(found, members));
  showRows(one("#coalitions .ranking"), coalitions.map((each) => ({ ...each, chances: [each.majority] })));
  const side = (party) => ({ ...party, figure: number(party.whole), detail: say("verdict.range_alone", { range: seatRange(party) }) });
  const biggest = contenders.toSorted((a, b) => b.mean - a.mean).slice(0, SIDES.length);
  const figures = showTop(
    say(`verdict.${key}`, { ...names, ...prize }),
    say("verdict.parliament", { ...names, largest: times(leader.largest), rivals: times(rival.largest), majority }),
    biggest.map(side),
  );
  SIDES.forEach((node, i) => {
    write(one(".who", node), biggest[i].name);
    put(node.dataset, "hue", String(biggest[i].hue));
  });
  return say("live.seats", { figures, unit: data.unit });
}

function showPicked(picks) {
  menus.forEach((menu, place) => (menu.selectedIndex = 1 + (picks.get(place) ?? -1)));
}

menus.forEach((menu, place) => {
  menu.onchange = () =>
    changePicks((picks) => (menu.selectedIndex ? picks.set(place, menu.selectedIndex - 1) : picks.delete(place)), menu);
});

offers.coalition = ([key]) => memberButtons.find(({ dataset }) => same(dataset.party, key))?.dataset.party;
const membersIn = (state) => new Set((state.get("coalition") ?? []).map(offers.coalition).filter(Boolean));

views.push(async (state) => {
  const members = membersIn(state);
  const found = members.size ? await answerTo(picksIn(state)) : null;
  const placeOf = (key) => data.parties.findIndex((party) => party.key === key);
  for (const button of memberButtons) button.ariaPressed = String(members.has(button.dataset.party));
  for (const { dataset, style } of all("#builder i")) {
    const isIn = found && members.has(dataset.party);
    style.width = `${isIn ? (100 * found.whole[placeOf(dataset.party)]) / total(found.whole) : 0}%`;
  }
  const both = found && together(found, [...members].map(placeOf));
  one("#together").textContent = found
    ? say("live.together", { chance: chance(both.majority), mean: both.whole, range: seatRange(both), unit: data.unit })
    : say("live.choose");
});

for (const button of memberButtons) {
  button.onclick = () => {
    const members = membersIn(readAddress());
    if (!members.delete(button.dataset.party)) members.add(button.dataset.party);
    go("coalition", [...members].map((key) => [key]));
  };
}

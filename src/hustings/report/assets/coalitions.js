// The coalition builder: #coalition=spd,green&given=fdp:misses. It adds up each draw's seats.

const FEWEST_DRAWS = 50;
const unpackEach = async (packed) =>
  new Map(await Promise.all(Object.entries(packed).map(async ([key, text]) => [key, await unpack(text)])));
const counted = Promise.all([unpackEach(data.seats), unpackEach(data.clears), unpack(data.house)]);
const memberButtons = all("#builder button[data-party]");
const suppositions = all("#builder select");

views.push(async (state) => {
  const [seats, clears, house] = await counted;
  const members = new Set((state.get("coalition") ?? []).flat().filter((key) => seats.has(key)));
  const isValid = ([key, way]) => clears.has(key) && ["clears", "misses"].includes(way);
  const given = new Map((state.get("given") ?? []).filter(isValid));
  let draws = Int32Array.from(house.keys());
  for (const [key, way] of given) draws = draws.filter((d) => clears.get(key)[d] === Number(way === "clears"));
  for (const button of memberButtons) button.ariaPressed = String(members.has(button.dataset.party));
  for (const menu of suppositions) menu.value = given.get(menu.dataset.party) ?? "either";

  const hasAnswer = draws.length >= FEWEST_DRAWS;
  const sum = (each) => total(draws.map((draw) => each[draw]));
  for (const bar of all("#builder i")) {
    const isIn = hasAnswer && members.has(bar.dataset.party);
    bar.style.width = `${isIn ? (100 * sum(seats.get(bar.dataset.party))) / sum(house) : 0}%`;
  }
  let said = say(hasAnswer ? "live.choose" : "live.too_few", { count: draws.length });
  if (members.size && hasAnswer) {
    const own = [...members].map((key) => seats.get(key));
    const together = draws.map((draw) => total(own.map((each) => each[draw])));
    const majority = together.filter((won, i) => 2 * won > house[draws[i]]).length / draws.length;
    const found = spread(together);
    said = say("live.together", { chance: chance(majority), mean: found.mean, range: seatRange(found), unit: data.unit });
    if (given.size) said += ` ${say("live.supposing", { count: draws.length, error: simulationError(draws.length) })}`;
  }
  one("#together").textContent = said;
});

for (const button of memberButtons) {
  button.onclick = () => {
    const members = new Set((readAddress().get("coalition") ?? []).flat());
    if (!members.delete(button.dataset.party)) members.add(button.dataset.party);
    go("coalition", [...members].map((key) => [key]));
  };
}

for (const menu of suppositions) {
  menu.onchange = () => {
    const supposed = suppositions.filter(({ value }) => value !== "either");
    go("given", supposed.map(({ dataset, value }) => [dataset.party, value]));
  };
}

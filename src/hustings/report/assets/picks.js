// Giving races away: #given=WI:rep,PA:rep, the tiles that change it, and the tray that lists it.

const posterior = unpackPosterior();
const tray = one("#tray");
let shownPicks = "[]";

// Codes and keys are taken in any letter case. Those that name nothing open are passed over.
function picksIn(state) {
  const same = (a, b = "") => a.toLowerCase() === b.toLowerCase();
  const picks = new Map();
  for (const [code, key] of state.get("given") ?? []) {
    const place = data.races.slice(0, -1).findIndex((race) => same(race.code, code) && race.winner === null);
    const winner = data.races[place]?.candidates.findIndex((each) => same(each.key, key));
    if (winner >= 0) picks.set(place, winner);
  }
  return picks;
}

function changePicks(change, used) {
  const picks = picksIn(readAddress());
  change(picks);
  const named = ([place, winner]) => [data.races[place].code, data.races[place].candidates[winner].key];
  return go("given", [...picks].map(named), used);
}

function odds(p) {
  if (p >= 0.01) return chance(p);
  return p < 1e-12 ? say("live.tiny") : say("live.one_in", { count: Number((1 / p).toPrecision(2)) });
}

function showPicks(picks) {
  const chips = [...picks].reverse().map(([place, winner]) => {
    const race = data.races[place];
    const pick = say("live.pick", { race: race.name, name: race.candidates[winner].name });
    for (const node of nodesOf[place].filter((each) => each.matches("button"))) {
      put(node, "ariaPressed", "true");
      paint(node, { hue: race.candidates[winner].hue, grade: 3 });
      write(one(".odds", node), say("race.given"));
    }
    const [chip, link, back] = ["li", "a", "button"].map((tag) => document.createElement(tag));
    chip.dataset.hue = race.candidates[winner].hue;
    Object.assign(link, { textContent: pick, title: say("live.see_polls", { race: race.name }) });
    link.setAttribute("href", `#race=${encodeURIComponent(race.code)}`);
    Object.assign(back, { textContent: "×", ariaLabel: say("live.take_back", { pick }) });
    back.onclick = () => takeBack(place, (now) => now.delete(place));
    chip.append(link, back);
    return chip;
  });
  one("#picks").replaceChildren(...chips);
}

// The tray moves to the top of the window rather than cover what the reader is using.
function keepClearOf(control) {
  if (!control?.matches("main :is(a, button, input, select, summary, .plot)")) return;
  const { top, bottom } = control.getBoundingClientRect();
  const room = tray.offsetHeight + 8;
  if (bottom > innerHeight - room) tray.classList.add("above");
  else if (top < room) tray.classList.remove("above");
}

// The control just `used` stays put, though rows move and the headline changes size.
views.push(async (state, used) => {
  const picks = picksIn(state);
  if (shownPicks === JSON.stringify([...picks])) return;
  shownPicks = JSON.stringify([...picks]);
  const sure = sureWinners(picks);
  const isPossible = [...picks].every(([place, winner]) => sure[place] === winner);
  const found = picks.size && isPossible ? simulate(await posterior, picks) : null;
  const [top, focused] = [used?.getBoundingClientRect().top, used ?? document.activeElement];
  restore();
  let status = "";
  if (found) {
    const figures = showSimulation(found, picks);
    status = say("live.status", { figures, chance: odds(found.chance), error: simulationError(found.effective) });
    if (found.chance < data.untested) status += ` ${say("live.untested")}`;
  } else if (picks.size) {
    status = `${say("live.impossible")}. ${say("live.impossible_about")}`;
    write(one("h1"), say("live.impossible"));
    write(one(".standfirst"), say("live.impossible_about"));
  }
  showPicks(picks);
  document.body.classList.toggle("scenario", picks.size > 0);
  document.body.classList.toggle("impossible", picks.size > 0 && !found);
  one("#status").textContent = status;
  fold((row) => row.contains(focused) || picks.has(Number(row.dataset.place)));
  focused.focus({ preventScroll: true });
  if (used) scrollBy(0, used.getBoundingClientRect().top - top);
  keepClearOf(used);
});

// The tray's buttons vanish when used, so the keyboard is sent to something that is in view.
async function takeBack(place, change) {
  const wasInTray = tray.contains(document.activeElement);
  await changePicks(change, wasInTray ? null : document.activeElement.closest("main button"));
  if (!wasInTray) return;
  const isInView = (node) => {
    const { top, bottom, width } = node.getBoundingClientRect();
    return width > 0 && top >= 0 && bottom <= innerHeight;
  };
  const near = [one("#clear"), ...nodesOf[place].filter((node) => node.matches("button"))];
  const target = [...near, ...all("main :is(a, button:enabled, select, summary, h1, h2, .plot)")].find(isInView);
  if (target?.matches("h1, h2")) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

function clearPicks() {
  const [place] = picksIn(readAddress()).keys();
  if (place !== undefined) takeBack(place, (picks) => picks.clear());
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

one("#clear").onclick = clearPicks;
addEventListener("keydown", ({ key, target }) => key === "Escape" && !target.matches("#search, select") && clearPicks());
addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && requestAnimationFrame(() => keepClearOf(target)));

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

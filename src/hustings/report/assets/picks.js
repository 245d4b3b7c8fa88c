// A reader's what-if: #given=WI:rep,PA:rep, and the tray that lists it. `picks` maps a place in
// `data.races` to one among its candidates. The layout's own script supplies three functions:
// `answerTo(picks)`, which is null if they cannot all happen, `showAnswer` and `showPicked`.

const tray = one("#tray");
let shownPicks = "[]";

// Codes and keys are taken in any letter case.
offers.given = ([code, key]) => {
  for (const [place, race] of data.races.entries()) {
    const winner = race.candidates.findIndex((each) => same(each.key, key));
    if (same(race.code, code) && winner >= 0 && race.isOpen) return [place, winner];
  }
};

function picksIn(state) {
  return new Map((state.get("given") ?? []).map(offers.given).filter(Boolean));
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

function listPicks(picks) {
  const chips = [...picks].reverse().map(([place, winner]) => {
    const race = data.races[place];
    const pick = say("live.pick", { race: race.name, name: race.candidates[winner].name });
    const [chip, link, back] = ["li", race.hasPanel ? "a" : "span", "button"].map((tag) => document.createElement(tag));
    chip.dataset.hue = race.candidates[winner].hue;
    link.textContent = pick;
    if (link.matches("a")) {
      link.title = say("live.see_polls", { race: race.name });
      link.setAttribute("href", `#race=${encodeURIComponent(race.code)}`);
    }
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
  const found = picks.size ? await answerTo(picks) : null;
  const [top, focused] = [used?.getBoundingClientRect().top, used ?? document.activeElement];
  let status = "";
  repaint(() => {
    if (found) {
      const figures = showAnswer(found, picks);
      status = say("live.status", { figures, chance: odds(found.chance), error: simulationError(found.effective) });
      if (found.chance < data.untested) status += ` ${say("live.untested")}`;
    } else if (picks.size) {
      status = `${say("live.impossible")}. ${say("live.impossible_about")}`;
      write(one("h1"), say("live.impossible"));
      write(one(".standfirst"), say("live.impossible_about"));
    }
    showPicked(picks);
  });
  listPicks(picks);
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
  const near = [one("#clear"), ...all(`:is(button, select)[data-place="${place}"]`)];
  const target = [...near, ...all("main :is(a, button:enabled, select, summary, h1, h2, .plot)")].find(isInView);
  if (target?.matches("h1, h2")) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

function clearPicks() {
  const [place] = picksIn(readAddress()).keys();
  if (place !== undefined) takeBack(place, (picks) => picks.clear());
}

one("#clear").onclick = clearPicks;
addEventListener("keydown", ({ key, target }) => key === "Escape" && !target.matches("#search, select") && clearPicks());
addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && requestAnimationFrame(() => keepClearOf(target)));

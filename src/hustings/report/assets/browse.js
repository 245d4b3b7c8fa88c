// Getting about: choosing a race, searching a table, reading charts, and arrow keys on the map.

const featured = one(".panel.shown");

const panelOf = ([code] = []) => all(".panel").find((panel) => same(panel.dataset.code, code));
offers.race = panelOf;

views.push((state) => {
  const chosen = panelOf(state.get("race")?.[0]) ?? featured;
  for (const panel of all(".panel")) panel.classList.toggle("shown", panel === chosen);
  if (one("#choose")) one("#choose").value = chosen.dataset.code;
});

function revealPanel() {
  one("#detail")?.scrollIntoView();
  one(".panel.shown")?.focus({ preventScroll: true });
}

const openRace = (code) => go("race", [[code]]).then(revealPanel);

one("#choose")?.addEventListener("change", ({ target }) => go("race", [[target.value]]));

// Following a link within the page would wipe the reader's picks from the address.
addEventListener("click", (event) => {
  const id = event.target.closest("a[href^='#']")?.getAttribute("href").slice(1);
  if (!id || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (id.startsWith("race=")) return openRace(decodeURIComponent(id.slice(5)));
  const section = document.getElementById(id);
  section.tabIndex = -1;
  section.scrollIntoView();
  section.focus({ preventScroll: true });
});

const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

// "Nebraska’s second" and "NE-02" become ["nebraska", "2"] and ["ne", "2"].
function terms(text) {
  const plain = text.normalize("NFD").toLowerCase().replace(/\p{M}|['’‘`]s\b|['’‘`.]/gu, "");
  const found = plain.replace(/(\d)(st|nd|rd|th)\b/g, "$1").match(/\p{L}+|\d+/gu) ?? [];
  const numbered = (term) => (ORDINALS.includes(term) ? String(ORDINALS.indexOf(term) + 1) : term.replace(/^0+(?=\d)/, ""));
  return found.filter((term) => term !== "congressional").map(numbered);
}

// A code, or its first part, finds only its own races. Otherwise each term must begin a word.
function matches(rows, query) {
  const wanted = terms(query);
  const byCode = rows.filter((row) => wanted.every((term, i) => terms(row.dataset.code)[i] === term));
  if (byCode.length) return byCode;
  const fits = (term, word) => (/\d/.test(term) ? word === term : word.startsWith(term));
  return rows.filter((row) => {
    const words = terms(`${row.dataset.code} ${row.dataset.find} ${row.dataset.find.replace(/['’]/g, " ")}`);
    return wanted.every((term) => words.some((word) => fits(term, word)));
  });
}

// A long table shows only its closest rows, until asked for more.
function fold(isPinned = () => false) {
  const [search, more] = [one("#search"), one("#more")];
  if (!more) return;
  const rows = all(".findable tbody tr");
  const tipping = rows.findIndex((row) => row.matches(".tipping"));
  const middle = tipping < 0 ? rows.filter((row) => row.dataset.margin > 0).length : tipping;
  const few = Number(one(".finder").dataset.rows);
  const first = Math.max(Math.min(middle - (few >> 1), rows.length - few), 0);
  const isOpen = more.ariaExpanded === "true";
  const isSearch = terms(search.value).length > 0;
  const near = (row, i) => isOpen || (i >= first && i < first + few) || isPinned(row);
  const shown = new Set(isSearch ? matches(rows, search.value) : rows.filter(near));
  for (const row of rows) row.hidden = !shown.has(row);
  one("#shown").textContent = say("live.showing", { shown: shown.size, count: rows.length });
  more.hidden = isSearch || rows.length <= few;
  more.textContent = say(isOpen ? "live.show_fewer" : "live.show_all");
}

one("#search")?.addEventListener("input", () => fold());
one("#more")?.addEventListener("click", ({ target }) => {
  target.ariaExpanded = String(target.ariaExpanded !== "true");
  fold();
});
fold();

function makeReadable(plot) {
  const cursor = document.createElement("div");
  const label = cursor.appendChild(document.createElement("span"));
  const readings = JSON.parse(plot.dataset.readings);
  let current = readings.length - 1;
  cursor.className = "cursor";
  cursor.ariaLive = "polite";
  plot.append(cursor);
  const read = (index) => {
    current = Math.min(Math.max(index, 0), readings.length - 1);
    const [at, text] = readings[current];
    cursor.style.setProperty("--at", `${at}%`);
    label.textContent = text;
  };
  plot.onpointermove = plot.onpointerdown = (event) => {
    const box = plot.getBoundingClientRect();
    const gaps = readings.map(([at]) => Math.abs(box.left + (box.width * at) / 100 - event.clientX));
    read(gaps.indexOf(Math.min(...gaps)));
  };
  plot.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    read(current + move);
  };
  plot.tabIndex = 0;
  read(current);
}

all("[data-readings]").forEach(makeReadable);

// A group of tiles is one stop for the Tab key; the arrows go to the nearest tile that way.
function steer(group) {
  const tiles = all("button", group);
  const stopAt = (chosen) => tiles.forEach((tile) => (tile.tabIndex = tile === chosen ? 0 : -1));
  stopAt(tiles[0]);
  group.addEventListener("focusin", (event) => stopAt(event.target));
  group.addEventListener("keydown", (event) => {
    const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    if (!ways[event.key]) return;
    event.preventDefault();
    const [dx, dy] = ways[event.key];
    const from = event.target.getBoundingClientRect();
    const costs = tiles.map((tile) => {
      const to = tile.getBoundingClientRect();
      const [x, y] = [to.left - from.left, to.top - from.top];
      const onward = x * dx + y * dy;
      return onward > 1 ? onward + 3 * Math.abs(x * dy - y * dx) : Infinity;
    });
    const least = Math.min(...costs);
    if (least < Infinity) tiles[costs.indexOf(least)].focus();
  });
}

all(".tiles").forEach(steer);

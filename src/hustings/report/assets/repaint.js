// Showing a what-if's figures, by the rules of charts/content. What the page first had is kept, so
// that clearing the picks restores the library's own figures.

const SIDES = all(".side");
// By element and then by property: its first value, how to set it, and when that was last done.
const originals = new Map();
let turn = 0;

function put(target, key, value, set = (to) => (to === undefined ? delete target[key] : (target[key] = to)), get = () => target[key]) {
  if (!target) return;
  if (!originals.has(target)) originals.set(target, {});
  const kept = (originals.get(target)[key] ??= { first: get(), set });
  if (value !== ("now" in kept ? kept.now : kept.first)) set(value);
  kept.now = value;
  kept.turn = turn;
}

// Runs `draw`, and then undoes whatever it has not put again.
function repaint(draw) {
  turn += 1;
  draw();
  for (const properties of originals.values()) {
    for (const kept of Object.values(properties)) {
      if (kept.turn !== turn && kept.now !== kept.first) kept.set((kept.now = kept.first));
    }
  }
}

const write = (node, text) => put(node, "textContent", text);
const arrange = (parent, nodes) => put(parent, "children", nodes, (to) => parent.replaceChildren(...to), () => [...parent.children]);

function paint(node, { hue, grade }) {
  put(node.dataset, "hue", String(hue));
  put(node.dataset, "grade", String(grade));
}

function showPieces(dots, pieces) {
  pieces.flatMap((piece) => Array(piece.size).fill(piece)).forEach((piece, i) => {
    paint(dots[i], piece);
    write(dots[i].firstChild, piece.name);
  });
}

// `ends` are the values at the left and right of the `bar`'s axis.
function showRange(bar, [start, end], left, middle, right) {
  const at = (value) => (100 * Math.min(Math.max((value - start) / (end - start), 0), 1)).toFixed(1) * 1;
  put(bar.style, "cssText", `--l:${at(left)};--m:${at(middle)};--h:${at(right)}`);
  put(bar.dataset, "beyond", (middle - start) * (middle - end) > 0 ? String(at(middle)) : undefined);
}

// `sides` are the scoreboard's, each with a name, a figure and a detail. Returns them in a few words.
function showTop(headline, standfirst, sides) {
  write(one("h1"), headline);
  write(one(".standfirst"), standfirst);
  SIDES.forEach((side, i) => {
    write(one(".figure", side), sides[i].figure);
    write(one(".expected", side), sides[i].detail);
  });
  return sides.map((side) => say("chart.figure", side)).join(", ");
}

const grade = (p) => data.steps.filter((step) => Math.round(100 * p) / 100 >= step).length;
const times = (p) =>
  say(`verdict.${p > 0.99 ? "nearly_all" : p < 0.01 ? "nearly_none" : "about"}`, { times: 100 * p });

function outlook(leader, trailer, nobody) {
  const apart = leader > 0 && grade(leader / (leader + trailer)) > 0;
  if (nobody > leader || (apart && leader <= 0.5)) return nobody ? "hung" : "open";
  return `grade${Math.max(grade(leader), Number(apart))}`;
}

function apportioned(amounts, sum, printed = []) {
  const exact = amounts.map((amount) => (amount * sum) / total(amounts));
  const whole = exact.map(Math.round);
  for (let step; (step = Math.sign(sum - total(whole))); ) {
    const isAble = (i) => exact[i] > 0 && whole[i] + step >= 0;
    const needs = exact.map((own, i) => (isAble(i) ? step * (own - whole[i]) - sum * printed.includes(i) : -Infinity));
    whole[placeOfMost(needs)] += step;
  }
  return whole;
}

// The catalogue's patterns and numbers, as hustings.language writes them.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(one("#data").textContent);
const placeOfMost = (values) => values.indexOf(Math.max(...values));

function total(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

const say = (key, values = {}) =>
  data.words[key].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );

function number(value, decimals = 0) {
  const marks = { ",": data.words["format.thousands"], ".": data.words["format.decimal"] };
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  number.formats[decimals] ??= new Intl.NumberFormat("en-US", digits);
  return number.formats[decimals].format(value).replace(/[,.]/g, (mark) => marks[mark]);
}
number.formats = [];

const percent = (text) => say("format.percent", { number: text });
const chance = (p) => percent(p > 0.99 ? ">99" : p < 0.01 ? "<1" : Math.round(100 * p));
const span = (low, high) => (low === high ? low : say("format.span", { low, high }));
const seatRange = ({ low, high }) => span(number(low), number(high));

function lead(margin, party, rival) {
  if (Math.abs(margin) < 0.0005) return say("format.even");
  return say("format.lead", { name: margin > 0 ? party : rival, points: number(Math.abs(100 * margin), 1) });
}

const leads = (low, high, ...names) => span(...(low > 0 ? [low, high] : [high, low]).map((end) => lead(end, ...names)));

function listed(items, last = "and") {
  if (items.length < 2) return items.join("");
  return say(`format.${last}`, { items: items.slice(0, -1).join(", "), last: items.at(-1) });
}

// The 80% range of a typed array, which it sorts.
function spread(values) {
  values.sort();
  const quantile = (level) => values[Math.max(Math.ceil(level * values.length) - 1, 0)];
  return { low: quantile(0.1), high: quantile(0.9), quantile, values };
}

const meanOf = (values) => total(values) / values.length;

// Twice the standard error of an even chance from this many independent draws, in points.
const simulationError = (draws) => number(Math.ceil(1000 / Math.sqrt(draws)) / 10, 1);

// The address is the page's whole state: #given=WI:rep,PA:rep&race=PA. Each part has a list of
// items, and an item is one name or a pair. Whatever shows a part adds a function to `views`, and says in
// `offers` which items it knows.

const views = [];
const offers = { given: () => false, race: () => false, coalition: () => false, section: ([id]) => sectionOf(id) };
const sectionOf = (id) => all("main > :is(header, section)").find((section) => section.id === id);
const same = (a, b = "") => a.toLowerCase() === b.toLowerCase();

function readAddress() {
  const decode = (text) => new URLSearchParams(`x=${text.replaceAll("+", "%2B")}`).get("x");
  const parts = location.hash.slice(1).split("&").map((part) => part.split("="));
  // Some apps escape the colons and commas of picks when they pass a link on.
  const marked = (name, text) => (name === "given" && !text.includes(":") ? text.replace(/%3A|%2C/gi, decode) : text);
  const items = (text) => text.split(",").map((item) => item.split(":").map(decode));
  return new Map(parts.filter(([, text]) => text).map(([name, text]) => [name, items(marked(name, text))]));
}

function addressOf(state) {
  const text = (items) => items.map((item) => item.map(encodeURIComponent).join(":")).join(",");
  const parts = [...state].filter(([, items]) => items.length);
  return `#${parts.map(([name, items]) => `${name}=${text(items)}`).join("&")}`;
}

let showing = Promise.resolve();
let waiting = 0;

// Views may have to wait for their data, so they take turns.
function showAddress(used) {
  waiting += 1;
  document.body.ariaBusy = "true";
  showing = showing.then(async () => {
    for (const view of views) await view(readAddress(), used);
    document.body.ariaBusy = String(--waiting > 0);
  });
  return showing;
}

// `used` is the control that asked for the change.
function go(name, items, used) {
  const address = addressOf(readAddress().set(name, items));
  if (address !== (location.hash || "#")) history.pushState(null, "", location.href.split("#")[0] + address);
  return showAddress(used);
}

for (const button of all(".copy")) {
  const label = button.textContent;
  button.ariaLive = "polite";
  button.onclick = async () => {
    const copying = navigator.clipboard?.writeText(location.href) ?? Promise.reject();
    button.textContent = say(await copying.then(() => "live.copied", () => "live.not_copied"));
    setTimeout(() => (button.textContent = label), 3000);
  };
}

// A link that is mistyped, or from another page, must not pass for the view that it names.
views.push((state) => {
  const unread = Object.entries(offers).flatMap(([part, isOffered]) => (state.get(part) ?? []).filter((item) => !isOffered(item)));
  const items = unread.map((item) => item.join(":")).filter(Boolean);
  one("#unread").hidden = !items.length;
  one("#unread").textContent = items.length ? say("live.unread", { items: items.join(", ").slice(0, 120) }) : "";
});

// #section=seats shows that section alone, and tells the page around it how tall it is.
views.push((state) => {
  const wanted = (state.get("section") ?? []).map(([id]) => sectionOf(id));
  const sections = all("main > :is(header, section)");
  const isEmbedded = sections.some((section) => wanted.includes(section));
  if (state.has("race")) wanted.push(one("#detail"));
  for (const section of sections) section.hidden = isEmbedded && !wanted.includes(section);
  document.documentElement.classList.toggle("embedded", isEmbedded);
});

if (parent !== window) {
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    if (!document.documentElement.matches(".embedded")) return;
    frameElement?.style.setProperty("height", `${height}px`);
    parent.postMessage({ hustingsHeight: height }, "*");
  }).observe(document.body);
}

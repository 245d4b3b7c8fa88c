// Shows what the address asks for: on opening, and after Back, Forward or an edit by hand.

document.documentElement.classList.add("scripted");
addEventListener("popstate", () => showAddress());
showAddress().then(() => {
  const state = readAddress();
  if (state.has("section") || !one("#unread").hidden) return;
  if (state.has("race")) revealPanel();
  else if (state.has("coalition")) one("#builder")?.scrollIntoView();
});

// The part that anyone may see: the box, its suggestions with their reasons, and the trends.

import { call, token } from "./api.js";
import { byId, changed, element, shown } from "./elements.js";

const SOURCES = { query: "search", ngram: "n-gram", fuzzy: "corrected", seed: "seed", pinned: "pinned" };
const input = byId("q");

/** The part of the counts that the page looks at. */
export const scope = () => ({ segment: byId("segment").value, window: byId("window").value });

export const box = querygram.attach(input, {
  list: byId("suggestions"),
  token: () => token,
  parameters: () => ({ ...scope(), model: byId("model").value, limit: 8, explain: 1 }),
  details: ({ source, type, count, score, why }) => [
    element("span", { className: "tags" },
      ...(type ? [element("span", { className: "tag entity" }, type)] : []),
      element("span", { className: `tag ${source}` }, SOURCES[source]),
      element("span", { className: "count", title: `score ${shown(score)}` }, shown(count))),
    element("small", {}, why ?? ""),
  ],
});

/** The highlighted suggestion, or else what is in the box. */
export const chosenText = () => box.active?.text ?? input.value.trim();

function search(text) {
  input.value = text;
  input.focus();
  byId("search-form").requestSubmit();
}

export async function refreshSearch() {
  // A list that was closed with Escape stays closed.
  const isOpen = input.ariaExpanded === "true" || !byId("nothing").hidden || byId("search-problem").textContent;
  await Promise.all([isOpen && box.refresh({ fresh: true }), refreshTrends()]);
}

async function refreshTrends() {
  const parameters = { segment: scope().segment, limit: 5, explain: 1 };
  const trends = await call("trending", parameters).then((answer) => answer.suggestions, () => []);
  const list = byId("trends");
  byId("no-trends").textContent = trends.length ? "" : "Nothing is far more common now than before.";
  // Only new texts make new buttons, so that a button keeps its focus while the figures move.
  if (changed(list, trends.map(({ text }) => text))) {
    const focused = list.contains(document.activeElement) && document.activeElement.textContent;
    list.replaceChildren(...trends.map(({ text }) =>
      element("li", {},
        element("button", { className: "link", dir: "auto", onclick: () => search(text) }, text),
        element("small", {}))));
    [...list.querySelectorAll("button")].find((button) => button.textContent === focused)?.focus();
  }
  trends.forEach(({ why }, place) => (list.children[place].lastChild.textContent = why));
}

input.addEventListener("querygram:answer", ({ detail: { suggestions, error = "" } }) => {
  byId("nothing").hidden = suggestions?.length !== 0;
  if (changed(byId("search-problem"), error)) byId("search-problem").textContent = error;
});

byId("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const address = new URL(location);
  address.searchParams.set("q", input.value);
  history.replaceState(null, "", address);
  box.refresh();
});

for (const id of ["model", "window", "segment"]) byId(id).addEventListener("change", () => box.refresh());

const given = new URLSearchParams(location.search);
input.value = given.get("q") ?? "";
byId("segment").append(new Option(given.get("segment") ?? "default"));
box.refresh();

// The part that anyone may see: the box, its suggestions with their reasons, and the trends.

import { call, isOutage, token } from "./api.js";
import { byId, draw, element, offer, sentence, shown } from "./elements.js";

const SOURCES = { query: "searched", ngram: "phrase", fuzzy: "corrected", seed: "seeded", pinned: "pinned" };
const DEFAULT = "default";
const input = byId("q");
const given = new URLSearchParams(location.search);
let publicSegments = [DEFAULT];
let isClosed = false;

/** The part of the counts that the page looks at. */
export const scope = () => ({ segment: byId("segment").value, window: byId("window").value });

/** The segment that a new rule is for. The one that every visitor sees by default stands for all. */
export const ruleSegment = () => (scope().segment === DEFAULT && publicSegments.includes(DEFAULT) ? "" : scope().segment);

const tag = (kind, text) => element("span", { className: `tag ${kind}` }, text);

const box = querygram.attach(input, {
  list: byId("suggestions"),
  token: () => token,
  // The trends have their own place, and an operator's trials aren't visitors' picks.
  trends: false,
  report: false,
  parameters: () => ({ ...scope(), model: byId("model").value, limit: 8, explain: 1 }),
  details: ({ source, guess, type, count, why }) => [
    element("span", { className: "tags" },
      ...(type ? [tag("entity", type)] : []),
      guess ? tag("guess", "guess") : tag(source, SOURCES[source]),
      element("span", { className: "count" }, count ? `${shown(count)} ${count === 1 ? "person" : "people"}` : "")),
    element("small", {}, why ?? ""),
  ],
});

export function offerScopes({ segments, windows, public_segments: open }) {
  publicSegments = open;
  const names = [...new Set([scope().segment, DEFAULT, ...segments])].sort();
  offer(byId("segment"), names.map((name) => [name, open.includes(name) ? name : `${name} (private)`]));
  offer(byId("window"), [["", "all"], ...windows]);
  byId("segment-choice").hidden = names.length < 2;
}

/** Back to what a visitor sees. */
export function resetScope() {
  offer(byId("segment"), [publicSegments.includes(scope().segment) ? scope().segment : DEFAULT]);
  byId("segment-choice").hidden = true;
  input.value = "";
  history.replaceState(null, "", location.pathname);
  changeScope();
}

function changeScope() {
  box.close();
  draw(byId("trends"));
  box.refresh();
  refreshTrends().catch(() => {}); // The next refresh tells of an outage.
}

function search(text) {
  input.value = text;
  input.dispatchEvent(new Event("input"));
  input.focus();
  byId("search-form").requestSubmit();
}

/** A list that was closed with Escape stays closed. */
export const refreshSuggestions = async () => isClosed || box.refresh({ fresh: true });

export async function refreshTrends() {
  const { segment } = scope();
  const { suggestions: trends } = await call("trending", { segment, limit: 5, explain: 1 }).catch((error) => {
    draw(byId("no-trends"), !isOutage(error) && sentence(error.message));
    throw error;
  });
  if (segment !== scope().segment) return;
  draw(byId("no-trends"), !trends.length && "Nothing is far more common now than before.");
  draw(byId("trends"), ...trends.map(({ text, why }) =>
    element("li", { key: text },
      element("button", { className: "link", dir: "auto", onclick: () => search(text) }, text),
      element("small", {}, why))));
}

input.addEventListener("querygram:answer", ({ detail: { suggestions, error, status } }) => {
  isClosed = false;
  const isEmpty = suggestions?.length === 0;
  byId("nothing").hidden = !isEmpty || !input.value.trim();
  byId("first-steps").hidden = !isEmpty || Boolean(input.value.trim());
  byId("order").hidden = !suggestions?.length;
  draw(byId("search-problem"), status < 500 && sentence(error));
});

// The box keeps this key from the listeners on itself.
byId("search-form").addEventListener("keydown", ({ key, target }) => (isClosed ||= key === "Escape" && target === input), { capture: true });

byId("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const address = new URL(location);
  address.searchParams.set("q", input.value);
  history.replaceState(null, "", address);
  box.refresh();
});

for (const id of ["model", "window"]) byId(id).addEventListener("change", () => box.refresh());
byId("segment").addEventListener("change", changeScope);

input.value = given.get("q") ?? "";
offer(byId("segment"), [given.get("segment") || DEFAULT]);

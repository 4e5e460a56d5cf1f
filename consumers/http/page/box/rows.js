// Which rows a list has, and how each is written. Text goes in only as text nodes.

const MOST_RECENT = { typed: 3, empty: 5 };
const MOST_TRENDS = 3;
const WORDING = { label: "Suggestions", in: "in", recent: "recent", trending: "trending", remove: "Remove" };

function create(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Without case or accents, and with Korean syllables taken apart. */
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/\s+/g, " ");

/** How many code points at the start of `text` were typed, or null if it starts otherwise. */
function typedLength(text, typed) {
  const start = fold(typed).trimStart();
  if (!fold(text).startsWith(start)) return null;
  const letters = [...text];
  let length = 0;
  for (let folded = 0; folded < start.length && length < letters.length; length++) folded += fold(letters[length]).length;
  return length;
}

/** The visitor's own searches, then trends, then suggestions, each line once. */
function rowsOf(typed, limit, { recent = [], trends = [], suggestions = [] }) {
  const own = recent.slice(0, Math.min(MOST_RECENT[typed.trim() ? "typed" : "empty"], Math.ceil(limit / 2)));
  const lines = new Map();
  for (const row of [
    ...own.map((text) => ({ text, source: "history" })),
    ...trends.map((trend) => ({ ...trend, source: "trending" })),
    ...suggestions,
  ]) {
    if (!lines.has(fold(row.text))) lines.set(fold(row.text), row);
  }
  const rows = [...lines.values()].slice(0, limit);
  // Only the best suggestion is offered in its categories, or they would crowd out the rest.
  const [best] = suggestions;
  const place = best && typed.trim() ? rows.indexOf(lines.get(fold(best.text))) : -1;
  if (place >= 0) rows.splice(place + 1, 0, ...(best.categories ?? []).map((category) => ({ ...best, category })));
  return rows;
}

const keyOf = ({ text, category }) => JSON.stringify([text, category]);

/** What a row adds to the typed text is bold. A guess leaves out the words that were finished. */
function lineOf({ text, matches, guess }, typed) {
  // A recent search doesn't come from the endpoint, which finds the matches of the others.
  matches ??= [[0, typedLength(text, typed)]];
  const letters = [...text];
  const finished = guess ? typedLength(text, typed.replace(/\S+$/, "")) ?? 0 : 0;
  const line = create("span", { dir: "auto" }, finished ? "… " : "");
  const isTyped = (place) => !typed.trim() || matches.some(([start, end]) => start <= place && place < end);
  for (let start = finished, end = start; start < letters.length; start = end) {
    while (end < letters.length && isTyped(end) === isTyped(start)) end++;
    const part = letters.slice(start, end).join("");
    line.append(isTyped(start) ? part : create("b", {}, part));
  }
  return line;
}

/** A row's elements, and the name that a screen reader says if it isn't their text. */
function contentOf(row, typed, wording) {
  const note = (kind, ...text) => create("span", { class: `querygram-${kind}` }, ...text);
  const parts = [lineOf(row, typed)];
  if (row.category) parts.push(note("category", ` ${wording.in} `, create("bdi", {}, row.category)));
  if (row.source === "trending") parts.push(note("note", ` ${wording.trending}`));
  if (row.source === "history") {
    // An option can't hold a button. The keyboard has Delete.
    const remove = create("span", { class: "querygram-remove", title: wording.remove, "aria-hidden": true });
    parts.push(note("note", ` ${wording.recent}`), remove);
  }
  return { parts, name: row.guess && !row.category ? row.text : null };
}

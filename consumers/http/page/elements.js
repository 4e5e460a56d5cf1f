// Makes elements. Text goes in only as text nodes, so no search can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const note = (text) => element("p", { className: "note" }, text);

export const words = (name) => name.replaceAll(/[_-]/g, " ");

export function shown(value) {
  if (typeof value !== "number") return value ?? "–";
  return value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function figures(named, className = "figures") {
  const pairs = Object.entries(named).map(([name, value]) =>
    element("div", {}, element("dt", {}, words(name)), element("dd", {}, shown(value))));
  return element("dl", { className }, ...pairs);
}

/** A cell is a value or an element. */
export function table(name, columns, rows) {
  const styles = columns.map((_, place) => ({
    className: rows.some((row) => typeof row[place] === "number") ? "number" : "",
  }));
  const head = columns.map((column, place) => element("th", styles[place], words(column)));
  const body = rows.map((row) =>
    element("tr", {}, ...row.map((cell, place) => element("td", styles[place], shown(cell)))));
  // Focusable, so that the keyboard can scroll it on a narrow screen.
  return element("div", { className: "scrolls", tabIndex: 0, role: "group", ariaLabel: name },
    element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body)));
}

/** Each choice is a value, or a value and its label. The selection is kept if it can be. */
export function offer(select, choices) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (!changed(select, pairs)) return;
  const before = select.value;
  select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value, false, value === before)));
}

const drawn = new WeakMap();

/** Whether `data` is new to this element. Redrawing the same would lose the focus inside it. */
export function changed(target, data) {
  const [before, now] = [drawn.get(target), JSON.stringify(data)];
  drawn.set(target, now);
  return now !== before;
}

/** Runs `work`, and shows its failure, if any, in the element of that id. */
export async function showingProblem(id, work) {
  const problem = await work().then(() => "", (error) => error.message);
  if (changed(byId(id), problem)) byId(id).textContent = problem;
}

// Makes elements. Text goes in only as text nodes, so no search can become markup.

export const byId = (id) => document.getElementById(id);

/** A `key` tells `draw` which of the earlier elements is the same one. */
export function element(tag, { key, label, ...properties }, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (key !== undefined) made.dataset.key = key;
  if (label !== undefined) made.dataset.label = label;
  made.append(...children);
  return made;
}

export const note = (...text) => element("p", { className: "note" }, ...text);

export const words = (name) => name.replaceAll(/[_-]/g, " ");

export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

export function shown(value) {
  if (typeof value !== "number") return value ?? "–";
  return value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export const counted = (number, thing) => `${shown(number)} ${thing}${number === 1 ? "" : "s"}`;

export function figures(named, className = "figures") {
  const pairs = Object.entries(named).map(([name, value]) =>
    element("div", { key: name }, element("dt", {}, words(name)), element("dd", {}, shown(value))));
  return element("dl", { className }, ...pairs);
}

/** A cell is a value or an element. `keyOf` names a row by its place. */
export function table(name, columns, rows, keyOf = () => undefined) {
  const styles = columns.map((label, place) => ({
    label,
    className: rows.some((row) => typeof row[place] === "number") ? "number" : "",
  }));
  const head = columns.map((column, place) => element("th", styles[place], column));
  const body = rows.map((row, number) =>
    element("tr", { key: keyOf(number) }, ...row.map((cell, place) => element("td", styles[place], shown(cell)))));
  // Focusable, so that the keyboard can scroll it.
  return element("div", { className: "scrolls", tabIndex: 0, role: "group", ariaLabel: name },
    element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body)));
}

/** Each choice is a value, or a value and its label. The selection is kept, or else is `usual`. */
export function offer(select, choices, usual) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  const wanted = [select.selectedOptions[0]?.value, usual].find((value) => pairs.some(([offered]) => offered === value));
  draw(select, ...pairs.map(([value, text]) => element("option", { key: value, value }, text)));
  if (wanted !== undefined && wanted !== select.value) select.value = wanted;
}

/**
 * Gives `parent` these children by changing only what differs. Nodes that stay keep the focus, a
 * selection and a screen reader's place, and an unchanged alert isn't read out again.
 */
export function draw(parent, ...children) {
  const wanted = children.filter(Boolean).map((child) => (typeof child === "string" ? new Text(child) : child));
  const spare = Map.groupBy([...parent.childNodes], kindOf);
  const nodes = wanted.map((node) => update(spare.get(kindOf(node))?.shift(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  const focused = document.activeElement;
  nodes.forEach((node, place) => node === parent.childNodes[place] || parent.insertBefore(node, parent.childNodes[place] ?? null));
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

const kindOf = (node) => `${node.nodeName} ${node.dataset?.key}`;

function update(old, node) {
  if (!old) return node;
  if (old instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = node.onclick;
  draw(old, ...node.childNodes);
  return old;
}

/** Says how something went, in the element of that id. */
export function tell(id, text = "", { isProblem = false } = {}) {
  byId(id).className = isProblem ? "problem" : "note";
  draw(byId(id), text);
}

/** Whether the operator says yes. */
export function confirmed(question, answer) {
  const dialog = byId("question");
  draw(byId("question-text"), question);
  draw(byId("question-yes"), answer);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

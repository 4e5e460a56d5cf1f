// The list's elements. A row keeps its element from one answer to the next, so that a screen reader
// keeps its place.

const listboxes = new WeakMap();
let elementsMade = 0;
// A page may load this script once for each of its boxes.
const idPrefix = `querygram-${Math.random().toString(36).slice(2, 7)}`;
const newId = () => `${idPrefix}-${++elementsMade}`;

/** Settles once no press is being held. Rows that moved during one would take the wrong click. */
let released = Promise.resolve();
let release = () => {};
addEventListener("pointerdown", ({ button, target }) => {
  release();
  // A menu of the browser's own keeps the release to itself.
  if (button || target.closest?.("select")) return;
  // The click comes just after the release.
  released = new Promise((resolve) => (release = () => setTimeout(resolve, 50)));
}, { capture: true });
for (const type of ["pointerup", "pointercancel", "keydown"]) addEventListener(type, () => release(), { capture: true });

// A press on the list goes no further, or the site would take it for a press outside its search
// overlay, and close that before the pick is made.
for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "touchstart", "touchend", "click"]) {
  addEventListener(type, (event) => {
    const path = event.composedPath();
    const list = path.find((node) => listboxes.has(node));
    if (!list) return;
    if (list.popover) event.stopImmediatePropagation();
    listboxes.get(list).press(event, path);
  }, { capture: true });
}

class Listbox {
  rows = [];
  #input; #list; #popup; #status; #handlers;
  #items = new Map();
  #activeKey = null;

  /** Floats a list of its own unless it is given one. */
  constructor(input, { list, label }, handlers) {
    this.#input = input;
    this.#handlers = handlers;
    this.#list = list ?? create("ul", { class: "querygram-list", popover: "manual" });
    this.#status = create("div", { class: "querygram-status", role: "status" });
    Object.assign(this.#list, { role: "listbox", ariaLabel: label, hidden: true, tabIndex: -1 });
    this.#list.id ||= newId();
    this.#popup = list ? null : new Popup(input, this.#list, handlers.onLost);
    listboxes.set(this.#list, this);
    addStyle(input.getRootNode());
    hostOf(input).append(this.#status);
    Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", autocomplete: "off" });
    input.setAttribute("aria-controls", this.#list.id);
  }

  /** The highlighted row's place, or -1. */
  get place() {
    return this.rows.findIndex((row) => keyOf(row) === this.#activeKey);
  }

  /** `write` gives a row's content. */
  show(rows, write) {
    const [list, before, count] = [this.#list, this.#items, rows.length];
    if (count !== this.rows.length) this.#status.textContent = count ? `${list.ariaLabel}: ${count}` : "";
    this.rows = rows;
    this.#items = new Map(rows.map(keyOf).map((key) => [key, before.get(key) ?? create("li", { id: newId(), role: "option" })]));
    for (const [key, item] of before) if (!this.#items.has(key)) item.remove();
    [...this.#items.values()].forEach((item, place) => {
      const { parts, name } = write(rows[place]);
      parts.forEach((part, n) => {
        if (!item.children[n]) item.append(part);
        else if (!part.isEqualNode(item.children[n])) item.children[n].replaceWith(part);
      });
      while (item.children[parts.length]) item.lastChild.remove();
      item.ariaLabel = name;
      item.ariaKeyShortcuts = rows[place].source === "history" ? "Delete" : null;
      if (list.children[place] !== item) list.insertBefore(item, list.children[place] ?? null);
    });
    list.hidden = !count;
    this.#input.ariaExpanded = String(count > 0);
    if (count) this.#popup?.open();
    else this.#popup?.close();
    this.highlight(this.place);
  }

  highlight(place) {
    this.#activeKey = place < 0 ? null : keyOf(this.rows[place]);
    const active = this.#items.get(this.#activeKey);
    for (const item of this.#items.values()) item.ariaSelected = String(item === active);
    // Setting it again would have the row read out again.
    if (!active) this.#input.removeAttribute("aria-activedescendant");
    else if (this.#input.getAttribute("aria-activedescendant") !== active.id) this.#input.setAttribute("aria-activedescendant", active.id);
    return active;
  }

  press(event, path) {
    // The box keeps the focus.
    if (event.type === "mousedown") event.preventDefault();
    const row = this.rows[[...this.#items.values()].findIndex((item) => path.includes(item))];
    if (event.type !== "click" || !row) return;
    if (path[0].matches(".querygram-remove")) this.#handlers.onRemove(row);
    else this.#handlers.onClick(row);
  }

  remove() {
    this.#status.remove();
    for (const name of ["role", "aria-autocomplete", "aria-expanded", "aria-controls"]) this.#input.removeAttribute(name);
  }
}

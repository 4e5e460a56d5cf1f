// Ties a text box to its list: when to ask, what each key does, and what a pick does.

// How long rows for an earlier text may stay while no answer comes.
const STALE_MS = 500;
const CARET_KEYS = ["ArrowLeft", "ArrowRight", "Home", "End"];
const HANGUL = /[\u3131-\u318e\uac00-\ud7a3]/;

class Combobox {
  #input; #options; #wording; #listbox; #recent; #floats;
  #listening = new AbortController();
  #asked = 0;
  #answered = 0;
  #staleTimer = null;
  /** The text and the answer that the rows were made from. */
  #shown = { typed: "", answer: {} };
  /** Whether there have been rows since the last search. */
  #wasOffered = false;
  /** The row last taken, while its text is still in the box. */
  #pick;
  #isActing = false;

  constructor(input, options = {}) {
    this.#input = input;
    this.#options = options;
    this.#floats = !options.list;
    this.#wording = Object.fromEntries(Object.entries(WORDING).map(([name, usual]) =>
      [name, options[name === "label" ? name : `${name}Label`] ?? usual]));
    this.#recent = isOn(options.history) ? new RecentSearches(options.segment) : null;
    this.#listbox = new Listbox(input, { list: options.list, label: this.#wording.label }, {
      onClick: (row) => this.#click(row),
      onRemove: (row) => this.#removeRecent(row),
      onLost: () => this.close(),
    });
    this.#listen();
  }

  /** The highlighted row, if any. */
  get active() {
    return this.#listbox.rows[this.#listbox.place];
  }

  /** The row that the box's text was taken from, if any. */
  get picked() {
    return this.#pick?.row.text.trim() === this.#input.value.trim() ? this.#pick.row : undefined;
  }

  /** Asks for the box's text. With `fresh`, not from the browser's cache. */
  async refresh({ fresh = false } = {}) {
    const [number, typed] = [++this.#asked, this.#input.value];
    this.#expire();
    const answer = await lookUp(typed, this.#options, fresh ? "no-cache" : "default");
    if (this.#listbox.rows.length) await released;
    // Overtaken by a later answer or by other text, or the list was closed meanwhile.
    if (number <= this.#answered || (number < this.#asked && !this.#input.value.startsWith(typed))) return;
    this.#answered = number;
    if (answer.error && this.#floats) console.warn(`querygram: ${answer.error}`);
    this.#show(typed, answer);
    if (number < this.#asked) this.#expire();
    this.#tell("answer", answer);
  }

  close() {
    this.#answered = this.#asked;
    this.#stopExpiry();
    this.#listbox.show([]);
  }

  /** Leaves the box as a plain one. */
  detach() {
    this.close();
    this.#dropPick();
    this.#listening.abort();
    this.#listbox.remove();
  }

  #listen() {
    const input = this.#input;
    // Before the site's own listeners, so that those for Enter find the picked text in the box.
    const on = (target, type, listener) => target?.addEventListener(type, listener, { capture: true, signal: this.#listening.signal });
    const ask = () => {
      this.#highlight(-1);
      this.refresh();
    };
    on(input, "input", (event) => {
      if (this.#isActing) return;
      if (!this.picked) this.#dropPick();
      // An input method's unfinished text, such as pinyin, isn't what the person means.
      // Korean is composed in place, and phone keyboards compose every word in Latin letters.
      const isFinal = !event.isComposing || HANGUL.test(event.data ?? "") || /Android/.test(navigator.userAgent);
      if (event.isTrusted && isFinal) ask();
    });
    on(input, "compositionend", ask);
    on(input, "click", ask);
    on(input, "focus", () => input.value || this.refresh());
    on(input, "keydown", (event) => this.#isActing || this.#press(event));
    on(input.form, "submit", () => this.#finish());
    if (this.#floats) on(input, "blur", () => this.close());
  }

  #press(event) {
    // Safari ends the composition before its last key, and marks that key only by this code.
    if (event.isComposing || event.keyCode === 229) return;
    const [{ key }, input, row, count] = [event, this.#input, this.active, this.#listbox.rows.length];
    // The browser goes on to submit the form, unless the site has refused the pick.
    if (key === "Enter" && (!row || this.#choose(row))) return this.#finish();
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey);
    const step = isPlain && { ArrowDown: 1, ArrowUp: -1 }[key];
    const onward = getComputedStyle(input).direction === "rtl" ? "ArrowLeft" : "ArrowRight";
    const isAtEnd = input.selectionStart === input.value.length;
    if (step && !count) this.refresh();
    // The typed text is one more place in the round.
    else if (step) this.#highlight(((this.#listbox.place + step + count + 2) % (count + 1)) - 1);
    else if (key === onward && row && isPlain && isAtEnd) this.#continueFrom(row);
    else if (key === "Delete" && row?.source === "history") this.#removeRecent(row);
    else if (key === "Escape" && count) this.close();
    else if (CARET_KEYS.includes(key)) return this.#highlight(-1);
    else if (key === "Escape") return this.close();
    else if (key !== "Enter") return;
    event.preventDefault();
    // Escape closes the list first, and an overlay around it only the next time.
    event.stopImmediatePropagation();
  }

  #highlight(place) {
    this.#listbox.highlight(place)?.scrollIntoView({ block: "nearest" });
    this.#tell("highlight", this.active);
  }

  #show(typed, answer) {
    this.#stopExpiry();
    this.#shown = { typed, answer };
    const limit = Number(parametersOf(this.#options).limit) || 10;
    const rows = rowsOf(typed, limit, { ...answer, recent: this.#recent?.startingWith(typed) });
    this.#wasOffered ||= rows.length > 0;
    this.#listbox.show(rows, (row) => {
      const { parts, name } = contentOf(row, typed, this.#wording);
      return { parts: [...parts, ...(this.#options.details?.(row) ?? [])], name };
    });
  }

  #expire() {
    if (this.#listbox.rows.length && this.#shown.typed === this.#input.value) return;
    this.#staleTimer ??= setTimeout(() => this.#show(this.#input.value, {}), STALE_MS);
  }

  #stopExpiry() {
    clearTimeout(this.#staleTimer);
    this.#staleTimer = null;
  }

  #removeRecent({ text }) {
    this.#recent.remove(text);
    this.#listbox.highlight(-1);
    this.#show(this.#shown.typed, this.#shown.answer);
  }

  /** Runs `work`, whose events are the box's own and not the visitor's. */
  #act(work) {
    this.#isActing = true;
    work();
    this.#isActing = false;
  }

  #take(row, text) {
    const [input, { categories }] = [this.#input, this.#options];
    // Text that came from an earlier row wasn't typed.
    const typed = this.picked ? this.#pick.typed : input.value;
    this.#dropPick();
    const fields = [[PICKED_FIELD, "1"]];
    if (row.category) fields.push([categories === true ? "category" : categories || "category", row.category]);
    const undo = input.form ? fields.map((field) => setField(input.form, ...field)) : [];
    this.#pick = { row, typed, undo, position: this.#listbox.rows.indexOf(row) + 1 };
    this.close();
    this.#act(() => setValue(input, text));
  }

  #dropPick() {
    for (const undo of this.#pick?.undo ?? []) undo();
    this.#pick = undefined;
  }

  #continueFrom(row) {
    this.#take(row, `${row.text} `);
    this.refresh();
  }

  /** Whether the site lets the search go ahead. */
  #choose(row) {
    this.#take(row, row.text);
    this.#finish();
    return this.#tell("pick", row);
  }

  #click(row) {
    // A framework may need a moment to take in the new text, and enable its button.
    if (this.#choose(row)) setTimeout(() => this.#act(() => pressEnter(this.#input)));
  }

  /** A search is being made. Enter and then `submit` both tell of it, and it is reported once. */
  #finish() {
    const search = this.#input.value.trim();
    if (!this.picked) this.#dropPick();
    if (this.#floats) this.close();
    if (!search) return;
    previousSearch.save(search);
    this.#recent?.add(search);
    if (this.#wasOffered && isOn(this.#options.report ?? true)) reportUse(search, this.#pick, this.#options);
    this.#wasOffered = false;
  }

  #tell(what, detail) {
    const init = { detail, bubbles: true, cancelable: true, composed: true };
    return this.#input.dispatchEvent(new CustomEvent(`querygram:${what}`, init));
  }
}

// Gives a text box live suggestions, as an ARIA combobox. See docs/page.md.
//   <script src="https://suggest.example.org/querygram.js" data-input="#q" async></script>
(() => {
  "use strict";
  const script = document.currentScript;
  const PARAMETERS = ["segment", "limit", "window", "model", "type"];
  const PREVIOUS = "querygram-previous";
  const PREVIOUS_CHARS = 300;

  // :where() has no weight, so any rule of the site's wins. A constructed sheet, unlike a <style>,
  // is allowed under a strict Content-Security-Policy.
  const STYLE = `
    :where(.querygram-list) { position: fixed; inset: auto; z-index: 1000; box-sizing: border-box;
      margin: 2px 0 0; padding: 4px; overflow-y: auto; list-style: none; text-align: start;
      background: Canvas; color: CanvasText; border: 1px solid #8886; border-radius: 8px;
      box-shadow: 0 6px 20px #0003; }
    :where(.querygram-list > li) { padding: .45em .6em; border-radius: 5px; cursor: pointer;
      overflow-wrap: anywhere; }
    :where(.querygram-list > li:hover) { background: #8882; }
    :where(.querygram-list > [aria-selected=true]) { background: #8884;
      outline: 1px solid transparent; }
    .querygram-status { position: fixed; top: 0; width: 1px; height: 1px; overflow: hidden;
      clip-path: inset(50%); white-space: nowrap; }`;

  let boxes = 0;

  function create(tag, attributes) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  // In session storage, so that it outlives the trip to the results page. Browsers may forbid that.
  function previousSearch(text) {
    try {
      if (text) sessionStorage.setItem(PREVIOUS, text.slice(0, PREVIOUS_CHARS));
      return sessionStorage.getItem(PREVIOUS);
    } catch {
      return null;
    }
  }

  // What the suggestion adds to the typed text is bold.
  function label(text, typed) {
    const shared = text.toLowerCase().startsWith(typed.toLowerCase()) ? typed.length : 0;
    const [line, added] = [create("span", { dir: "auto" }), create("b", {})];
    added.textContent = text.slice(shared);
    line.append(text.slice(0, shared), added);
    return line;
  }

  class Combobox {
    #input; #options; #list; #status; #floats;
    #suggestions = [];
    #shown = "";
    #active = -1;
    #asked = 0;
    #answered = 0;

    constructor(input, options = {}) {
      this.#input = input;
      this.#options = options;
      this.#floats = !options.list;
      this.#list = options.list ?? create("ul", { class: "querygram-list", popover: "manual" });
      this.#status = create("div", { class: "querygram-status", role: "status" });
      const list = this.#list;
      const name = options.label ?? "Suggestions";
      Object.assign(list, { role: "listbox", ariaLabel: name, hidden: true, tabIndex: -1 });
      list.id ||= `querygram-${++boxes}`;
      // Everything outside a modal dialog is inert.
      const parent = input.closest("dialog") ?? document.body;
      parent.append(this.#status, ...(this.#floats ? [list] : []));
      Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
      input.setAttribute("aria-controls", list.id);
      input.autocomplete = "off";
      this.#listen();
    }

    /** The highlighted suggestion, if any. */
    get active() {
      return this.#suggestions[this.#active];
    }

    /** Asks for the box's text. With `fresh`, not from the browser's cache. */
    async refresh({ fresh = false } = {}) {
      const [number, typed, options] = [++this.#asked, this.#input.value, this.#options];
      const url = new URL("suggest", script.src);
      const query = { q: typed, previous: previousSearch(), ...options.parameters?.() };
      for (const name of PARAMETERS) query[name] ??= options[name];
      for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
      const token = typeof options.token === "function" ? options.token() : options.token;
      let answer;
      try {
        const headers = token ? { authorization: `Bearer ${token}` } : {};
        answer = await (await fetch(url, { headers, cache: fresh ? "no-cache" : "default" })).json();
      } catch {
        answer = { error: "the endpoint doesn't answer" };
      }
      // Overtaken by a later answer, or the list was closed meanwhile.
      if (number <= this.#answered) return;
      this.#answered = number;
      if (answer.error && this.#floats) console.warn(`querygram: ${answer.error}`);
      this.#show(answer.suggestions ?? [], typed);
      this.#tell("answer", answer);
    }

    close() {
      this.#answered = this.#asked;
      this.#show([], "");
    }

    #listen() {
      const [input, list] = [this.#input, this.#list];
      const ask = () => {
        this.#highlight(-1);
        this.refresh();
      };
      // An input method's unfinished text, such as pinyin, isn't what the person means.
      // Korean is composed in place, and phone keyboards compose every word in Latin letters.
      input.addEventListener("input", (event) => {
        const isFinal = /[\uac00-\ud7a3]/.test(event.data ?? "") || /Android/.test(navigator.userAgent);
        if (event.isTrusted && (!event.isComposing || isFinal)) ask();
      });
      input.addEventListener("compositionend", ask);
      input.addEventListener("click", ask);
      input.addEventListener("keydown", (event) => this.#press(event));
      input.form?.addEventListener("submit", () => {
        previousSearch(input.value);
        if (this.#floats) this.close();
      });
      // The box keeps the focus.
      list.addEventListener("mousedown", (event) => event.preventDefault());
      list.addEventListener("click", ({ target }) => {
        const suggestion = this.#suggestions[[...list.children].indexOf(target.closest("li"))];
        if (suggestion) this.#pick(suggestion);
      });
      if (this.#floats) {
        input.addEventListener("blur", () => this.close());
        addEventListener("resize", () => this.#place());
        addEventListener("scroll", () => this.#place(), { capture: true, passive: true });
      }
    }

    #press(event) {
      // Safari ends the composition before its last key, and marks that key only by this code.
      if (event.isComposing || event.keyCode === 229) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      // The typed text is one more place in the round.
      const places = this.#suggestions.length + 1;
      if (step && places === 1) this.refresh();
      else if (step) this.#highlight(((this.#active + 1 + step + places) % places) - 1);
      else if (event.key === "Enter" && this.active) this.#pick(this.active);
      else if (event.key === "ArrowRight" && this.active) this.#continueFrom(this.active);
      else if (event.key === "Escape" && places > 1) this.close();
      else return;
      event.preventDefault();
    }

    #fill(text) {
      this.#input.value = text;
      this.#input.dispatchEvent(new Event("input", { bubbles: true }));
      this.close();
    }

    #continueFrom({ text }) {
      this.#fill(`${text} `);
      this.refresh();
    }

    #pick(suggestion) {
      this.#fill(suggestion.text);
      previousSearch(suggestion.text);
      if (this.#tell("pick", suggestion)) this.#input.form?.requestSubmit();
    }

    #tell(what, detail) {
      const init = { detail, bubbles: true, cancelable: true };
      return this.#input.dispatchEvent(new CustomEvent(`querygram:${what}`, init));
    }

    #show(suggestions, typed) {
      const shown = JSON.stringify([suggestions, typed]);
      if (shown === this.#shown) return;
      const [list, highlighted, count] = [this.#list, this.active?.text, suggestions.length];
      if (count !== this.#suggestions.length) {
        this.#status.textContent = count ? `${list.ariaLabel}: ${count}` : "";
      }
      [this.#shown, this.#suggestions] = [shown, suggestions];
      const items = suggestions.map((suggestion, place) => {
        const item = create("li", { id: `${list.id}-${place}`, role: "option" });
        item.append(label(suggestion.text, typed), ...(this.#options.details?.(suggestion) ?? []));
        return item;
      });
      list.replaceChildren(...items);
      list.hidden = !count;
      this.#input.ariaExpanded = String(count > 0);
      // In the top layer, no ancestor of the box can clip the list.
      if (this.#floats) list.togglePopover?.(count > 0);
      this.#place();
      this.#highlight(suggestions.findIndex(({ text }) => text === highlighted), { scroll: false });
    }

    #place() {
      if (!this.#floats || this.#list.hidden) return;
      const { left, bottom, width } = this.#input.getBoundingClientRect();
      const sizes = { left, top: bottom, width, maxHeight: Math.max(120, innerHeight - bottom - 12) };
      for (const [name, pixels] of Object.entries(sizes)) this.#list.style[name] = `${pixels}px`;
    }

    #highlight(place, { scroll = true } = {}) {
      this.#active = place;
      const items = [...this.#list.children];
      for (const item of items) item.ariaSelected = String(item === items[place]);
      if (items[place]) this.#input.setAttribute("aria-activedescendant", items[place].id);
      else this.#input.removeAttribute("aria-activedescendant");
      if (scroll) items[place]?.scrollIntoView({ block: "nearest" });
      this.#tell("highlight", this.active);
    }
  }

  function attachFromTag() {
    const selector = script.dataset.input ?? "input[type=search], input[name=q]";
    const inputs = selector ? document.querySelectorAll(selector) : [];
    if (selector && !inputs.length) console.warn(`querygram: no box matches ${selector}`);
    for (const input of inputs) new Combobox(input, { ...script.dataset });
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  window.querygram = { attach: (input, options) => new Combobox(input, options) };
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", attachFromTag);
  else attachFromTag();
})();

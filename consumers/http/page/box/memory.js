// What the box keeps in the visitor's browser: the tab's last search, and their recent ones.

const PREVIOUS = "querygram-previous";
const MOST_KEPT = 30;
const MOST_KEPT_CHARS = 300;

function stored(use) {
  try {
    return use();
  } catch {
    return null; // Browsers may forbid storage.
  }
}

// In session storage, so that it outlives the trip to the results page.
const previousSearch = {
  read: () => stored(() => sessionStorage.getItem(PREVIOUS)),
  save: (text) => stored(() => sessionStorage.setItem(PREVIOUS, [...text].slice(0, MOST_KEPT_CHARS).join(""))),
};

/** One segment's recent searches, newest first. */
class RecentSearches {
  #key;

  constructor(segment) {
    this.#key = `querygram-history:${segment || "default"}`;
  }

  startingWith(typed) {
    return this.#read().filter((text) => typedLength(text, typed) !== null);
  }

  add(text) {
    if (text.length <= MOST_KEPT_CHARS) this.#write([text, ...this.#without(text)]);
  }

  remove(text) {
    this.#write(this.#without(text));
    if (previousSearch.read() === text) previousSearch.save("");
  }

  #without(text) {
    return this.#read().filter((kept) => fold(kept) !== fold(text));
  }

  #read() {
    return stored(() => JSON.parse(localStorage.getItem(this.#key)).map(String)) ?? [];
  }

  #write(texts) {
    stored(() => localStorage.setItem(this.#key, JSON.stringify(texts.slice(0, MOST_KEPT))));
  }
}

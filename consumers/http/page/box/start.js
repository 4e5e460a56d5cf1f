// Attaches to the boxes that the script's tag names, and offers `querygram.attach` for others.

const tagOptions = { ...document.currentScript.dataset };
const selector = tagOptions.input ?? "input[type=search], input[name=q]";
const attached = new WeakMap();

function attach(input, options) {
  attached.get(input)?.detach();
  attached.set(input, new Combobox(input, options));
  return attached.get(input);
}

function attachFromTag() {
  const inputs = document.querySelectorAll(selector);
  if (!inputs.length) console.warn(`querygram: no box matches ${selector} yet`);
  for (const input of inputs) if (!attached.has(input)) attach(input, tagOptions);
  // A box that the site makes later is found when it gets the focus.
  addEventListener("focus", ({ target }) => {
    if (target.matches?.(selector) && !attached.has(target)) attach(target, tagOptions);
  }, { capture: true });
}

window.querygram = { attach, released: () => released };
if (selector && document.readyState === "loading") addEventListener("DOMContentLoaded", attachFromTag);
else if (selector) attachFromTag();

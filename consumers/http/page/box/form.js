// Does to the site's form what a visitor's typing and Enter would.

const PICKED_FIELD = "qg_picked";

/** React watches the element's own `value`, and ignores an event that follows a write to it. */
function setValue(field, value, events = ["input"]) {
  Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  for (const type of events) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function pressEnter(input) {
  const enter = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true, composed: true };
  const send = (type, more) => input.dispatchEvent(new KeyboardEvent(type, { ...enter, ...more }));
  const goesAhead = send("keydown") && send("keypress", { charCode: 13 });
  if (goesAhead) input.dispatchEvent(new Event("change", { bubbles: true }));
  if (goesAhead && input.form) {
    const button = [...input.getRootNode().querySelectorAll("button, input")]
      .find(({ form, type }) => form === input.form && (type === "submit" || type === "image"));
    if (button) button.click();
    else input.form.requestSubmit();
  }
  send("keyup");
}

/** Gives the form a value under that name. Returns a function that takes it back. */
function setField(form, name, value) {
  const field = form.elements.namedItem(name);
  if (!field) {
    const hidden = form.appendChild(create("input", { type: "hidden", name, value }));
    return () => hidden.remove();
  }
  const before = field.value;
  const option = [...(field.options ?? [])].find((choice) => [choice.value, choice.text].map(fold).includes(fold(value)));
  if (field.options && !option) return () => {};
  // A group of radio buttons is no element.
  const set = (to) => (field instanceof Element ? setValue(field, to, ["input", "change"]) : (field.value = to));
  set(option?.value ?? value);
  return () => set(before);
}

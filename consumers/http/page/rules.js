// Lists, adds and removes the operator's rules.

import { call } from "./api.js";
import { byId, changed, element, note, offer, showingProblem, table, words } from "./elements.js";
import { refreshReport } from "./reports.js";
import { chosenText, refreshSearch } from "./search.js";

const MOST_LISTED = 500;
const form = byId("rule-form");
const fields = form.elements;

export async function refreshRules(segments) {
  if (segments) offer(fields.segment, [["", "in every segment"], ...segments.map((name) => [name, `in ${name}`])]);
  const { rules } = await call("rules");
  if (!changed(byId("rule-list"), rules)) return;
  const rows = rules.slice(0, MOST_LISTED).map((rule) => {
    const ariaLabel = `Remove ${words(rule.action)} ${rule.text}`;
    const onclick = () => showingProblem("rule-problem", () => change("DELETE", rule)).then(() => fields.text.focus());
    return [words(rule.action), rule.text, rule.segment ?? "every", element("button", { ariaLabel, onclick }, "Remove")];
  });
  byId("rule-list").replaceChildren(
    rows.length ? table("Rules", ["action", "text", "segment", "change"], rows) : note("There are no rules."),
    ...(rules.length > rows.length ? [note(`These are the first ${rows.length} of ${rules.length}.`)] : []),
  );
}

async function change(method, rule) {
  byId("done").textContent = "";
  await call("rules", {}, { method, body: rule });
  await Promise.all([refreshRules(), refreshSearch(), refreshReport()]);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  showingProblem("rule-problem", async () => {
    await change("POST", { action: fields.rule.value, text: fields.text.value, segment: fields.segment.value || null });
    fields.text.value = "";
  });
});

for (const [action, verb, past] of [["block", "Block", "Blocked"], ["pin", "Pin", "Pinned"]]) {
  const button = byId(action);
  button.addEventListener("click", async () => {
    const text = chosenText();
    byId("q").focus();
    byId("done").textContent = await change("POST", { action, text }).then(
      () => `${past} “${text}”. You can undo that under Rules.`,
      (error) => error.message,
    );
  });
  for (const type of ["querygram:highlight", "querygram:answer"]) {
    byId("q").addEventListener(type, () => {
      button.disabled = !chosenText();
      button.title = `${verb} “${chosenText()}”`;
    });
  }
}
byId("q").addEventListener("input", () => (byId("done").textContent = ""));

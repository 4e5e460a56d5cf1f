// Lists, adds and removes the operator's rules.

import { call, isOutage, OUTDATED } from "./api.js";
import { byId, confirmed, counted, draw, element, note, offer, sentence, shown, table, tell, words } from "./elements.js";
import { refreshReport } from "./reports.js";
import { refreshSuggestions, ruleSegment } from "./search.js";

const PAGE = 50;
const TIMEOUT_MS = { rule: 15_000, forget: 600_000 };
const PAST = { block: "Blocked", pin: "Pinned", "forget-text": "Forgot", "forget-user": "Forgot the user" };
const [input, form] = [byId("q"), byId("rule-form")];
const fields = form.elements;
let rules = [];
let asked = 0;
let listed = PAGE;
/** What Pin and Block act on. Only the operator changes it, never a refresh of the list. */
let chosen = "";

const isForget = ({ action }) => action.startsWith("forget");
const where = ({ segment }) => (segment ? `in the segment ${segment}` : "in every segment");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export async function refreshRules(status) {
  if (status) {
    const names = new Set([...status.segments, ruleSegment(), fields.segment.value].filter(Boolean).sort());
    offer(fields.segment, [["", "in every segment"], ...[...names].map((name) => [name, `in ${name}`])], ruleSegment());
    drawActions();
  }
  const number = ++asked;
  const answer = await call("rules");
  if (number === asked) ({ rules } = answer);
  drawRules();
  return rules;
}

export function resetRules() {
  [rules, listed, byId("rule-filter").value] = [[], PAGE, ""];
  form.reset();
  fitForm();
  choose("");
}

function drawRules() {
  const sought = fold(byId("rule-filter").value).split(/\s+/);
  const found = rules.filter(({ action, text, segment }) => {
    const line = fold(`${words(action)} ${text} ${segment ?? ""}`);
    return sought.every((word) => line.includes(word));
  });
  const rows = found.slice(0, listed).map((rule) => [
    rule.text,
    words(rule.action) + (rule.finished === false ? " (still removing)" : ""),
    rule.segment ?? "every",
    element("button", { ariaLabel: `Remove ${words(rule.action)} ${rule.text}${rule.segment ? ` in ${rule.segment}` : ""}`, onclick: () => remove(rule) }, "Remove"),
  ]);
  const keyOf = (place) => JSON.stringify([found[place].action, found[place].text, found[place].segment]);
  const showMore = () => {
    listed *= 4;
    drawRules();
  };
  byId("rule-filter").hidden = !rules.length;
  draw(byId("rule-list"),
    rows.length ? table("Rules", ["text", "action", "segment", "change"], rows, keyOf) : note(rules.length ? "No rule matches." : "There are no rules."),
    found.length > rows.length && note(`These are the first ${shown(rows.length)} of ${shown(found.length)}. `,
      element("button", { className: "repeats", onclick: showMore }, "Show more")),
  );
}

/** Runs a change, and tells its outcome in the element of that id. Returns whether it was made. */
async function change(id, work) {
  tell(id, "Working…");
  let outcome;
  try {
    outcome = await work();
  } catch (error) {
    const doubt = isOutage(error) ? " The list of rules will show whether the change was made." : "";
    if (error !== OUTDATED) tell(id, sentence(error.message) + doubt, { isProblem: true });
    return false;
  }
  tell(id, outcome.text, outcome);
  await Promise.allSettled([refreshRules(), refreshSuggestions(), refreshReport()]);
  return true;
}

async function add(rule) {
  const isUser = rule.action === "forget-user";
  const [path, body] = isUser ? ["forget", { user: rule.text }] : ["rules", { ...rule, segment: rule.segment || null }];
  const { removed, finished, note: caveat } = await call(path, {}, { method: "POST", body, timeoutMs: TIMEOUT_MS[isForget(rule) ? "forget" : "rule"] });
  const what = `“${rule.text}” ${where(rule)}`;
  // A caveat comes first: a pin that can't show isn't "Pinned".
  const sentences = caveat ? [sentence(caveat), `The rule for ${what} is saved.`] : [`${PAST[rule.action]} ${what}.`];
  if (isForget(rule)) sentences.push(`Removed ${counted(removed ?? 0, isUser ? "vote" : "phrase")}${finished === false ? " so far. The rest goes on by itself" : ""}.`);
  return { text: sentences.join(" "), isProblem: Boolean(caveat) };
}

async function remove(rule) {
  const whose = rule.action === "forget-user" ? "This user's searches" : `Searches with “${rule.text}”`;
  if (isForget(rule) && !(await confirmed(`${whose} will be counted again, and a rebuild will bring the old ones back. Remove the rule?`, "Remove the rule"))) return;
  const isDone = await change("rule-outcome", async () => {
    await call("rules", {}, { method: "DELETE", body: rule, timeoutMs: TIMEOUT_MS.rule });
    return { text: `Removed the rule to ${words(rule.action)} “${rule.text}”.` };
  });
  if (isDone) fields.text.focus({ preventScroll: true });
}

/** A user is forgotten everywhere. */
function fitForm() {
  fields.segment.hidden = fields.rule.value === "forget-user";
  fields.text.ariaLabel = fields.text.placeholder = fields.segment.hidden ? "User id, as in your log" : "Word or phrase";
}

function choose(text) {
  chosen = text.trim();
  drawActions();
}

function drawActions() {
  for (const action of ["pin", "block"]) byId(action).disabled = !chosen;
  draw(byId("chosen"), chosen && `“${chosen}”${ruleSegment() && ` in ${ruleSegment()}`}`);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const rule = { action: fields.rule.value, text: fields.text.value, segment: fields.segment.hidden ? "" : fields.segment.value };
  const what = rule.action === "forget-user" ? `all searches of the user “${rule.text}”` : `all searches with “${rule.text}” ${where(rule)}`;
  if (isForget(rule) && !(await confirmed(`This removes the counts of ${what}, and counts no more. Forget them?`, "Forget"))) return;
  if ((await change("rule-outcome", () => add(rule))) && fields.text.value === rule.text) fields.text.value = "";
});
fields.rule.addEventListener("change", fitForm);
byId("rule-filter").addEventListener("input", drawRules);

for (const action of ["pin", "block"]) {
  byId(action).addEventListener("click", () => {
    const rule = { action, text: chosen, segment: ruleSegment() };
    choose("");
    input.focus();
    change("done", () => add(rule));
  });
}
input.addEventListener("querygram:highlight", ({ detail }) => choose(detail?.text ?? input.value));
input.addEventListener("input", () => {
  tell("done");
  choose(input.value);
});
byId("segment").addEventListener("change", () => {
  fields.segment.value = ruleSegment();
  choose(input.value);
});
choose(input.value);

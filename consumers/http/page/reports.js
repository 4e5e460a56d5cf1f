// Any report, as a table whose main figure is drawn as bars.

import { call, isOutage, OUTDATED } from "./api.js";
import { byId, clock, counted, draw, element, figures, note, offer, sentence, table, tell, words } from "./elements.js";
import { scope } from "./search.js";

const KINDS = ["searches", "words", "word pairs", "3-word phrases", "4-word phrases", "5-word phrases"];
const SLOW = { timeoutMs: 60_000 };
const form = byId("report-form");
const fields = form.elements;
let asked = 0;
/** What the latest status said of the store. */
let store = null;
/** The report on show: its request, its time, and the store as it was then. */
let made = null;
let isDue = true;

/** Keeps the choices and the report's age current. New counts wait for Refresh, so rows stay put. */
export function followReport({ order, windows, segments, read, grams, seeds }, rules) {
  const before = store;
  store = { counts: JSON.stringify([read, grams, seeds]), rules: JSON.stringify(rules), longest: windows.at(-1) };
  offer(fields.kind, KINDS.slice(0, order + 1).map((name, n) => [n ? String(n) : "query", name]));
  const sides = [...windows.map((name) => [name, `last ${name}`]), ...segments];
  offer(fields.a, sides);
  offer(fields.b, sides, store.longest);
  // What has been blocked or forgotten must not stay on the screen.
  if (isDue || before?.rules !== store.rules) refreshReport();
  drawAge();
}

export function resetReport() {
  [store, made, isDue] = [null, null, true];
  form.reset();
}

export async function refreshReport() {
  if (!store) return;
  const [number, where, { counts }] = [++asked, scope(), store];
  isDue = false;
  byId("report").ariaBusy = "true";
  try {
    const { reports } = await call("reports", { segment: where.segment });
    if (number !== asked) return;
    offer(fields.report, reports.map((name) => [name, words(name)]));
    const request = requestFor(where);
    const report = await call(request.path, request.parameters, SLOW);
    if (number !== asked) return;
    made = { ...request, counts, time: Date.now() };
    tell("report-problem");
    drawReport(report);
  } catch (error) {
    if (number !== asked || error === OUTDATED) return;
    isDue = isOutage(error);
    made = null;
    byId("report").replaceChildren();
    tell("report-problem", sentence(error.message), { isProblem: true });
  }
  byId("report").ariaBusy = "false";
  drawAge();
}

function requestFor(where) {
  const name = fields.report.value;
  for (const label of form.querySelectorAll("[data-for]")) {
    label.control.disabled = label.hidden = !label.dataset.for.split(" ").includes(name);
  }
  const { report: _, ...options } = Object.fromEntries(new FormData(form));
  return { name, path: `reports/${name}`, parameters: { ...where, ...options } };
}

function drawAge() {
  byId("export").disabled = !made;
  if (!made) return draw(byId("report-age"));
  const minutes = Math.floor((Date.now() - made.time) / 60_000);
  const { segment, window } = made.parameters;
  draw(byId("report-age"),
    `Segment ${segment}, window ${window || store.longest}. Made at ${clock(made.time)}, ${minutes ? counted(minutes, "minute") : "under a minute"} ago. `,
    element("strong", { className: made.counts === store.counts ? "unseen" : "" }, "The counts have changed since: press Refresh."));
}

function drawReport({ title, columns, rows, summary = {}, notes = [], chart }) {
  const { a, b, ...others } = summary;
  const sideOf = (name) => (name === b ? "b" : "a");
  const key = (name) => element("span", { className: `side ${sideOf(name)}` }, name);
  // In a comparison, `count_a` is the count of the side that `a` names.
  const named = (name) => (b && /_[ab]$/.test(name) ? `${words(name.slice(0, -2))} in ${summary[name.at(-1)]}` : words(name));
  const names = columns.map(named);
  const cells = rows.map((row) => columns.map((column) => (column === "more_in" && row[column] ? key(row[column]) : row[column])));
  if (chart) {
    const most = Math.max(...rows.map((row) => row[chart] ?? 0)) || 1;
    names.splice(1, 0, `${words(chart)}, charted`);
    rows.forEach((row, place) => cells[place].splice(1, 0, bar((row[chart] ?? 0) / most, b ? sideOf(row.more_in) : "")));
  }
  byId("report").replaceChildren(
    element("h3", {}, title),
    figures({ ...(b && { A: key(a), B: key(b) }), ...Object.fromEntries(Object.entries(others).map(([name, value]) => [named(name), value])) }),
    rows.length ? table(title, names, cells) : note("There is nothing to list."),
    ...notes.map((text) => note(text)),
  );
}

/** The bars of two sides grow apart from the middle. */
function bar(share, side) {
  const filled = element("div", { className: `bar ${side}` });
  filled.style.width = `${(side ? 50 : 100) * share}%`;
  return element("div", { className: "track", ariaHidden: "true" }, filled);
}

async function save() {
  const { name, path, parameters } = made;
  const href = URL.createObjectURL(await call(path, { ...parameters, format: "csv" }, { ...SLOW, as: "blob" }));
  const download = `querygram-${name}-${new Date().toISOString().slice(0, 10)}.csv`;
  element("a", { href, download }).click();
  URL.revokeObjectURL(href);
  tell("report-problem", `Saved as ${download}.`);
}

byId("export").addEventListener("click", () => save().catch((error) => tell("report-problem", sentence(error.message), { isProblem: true })));
form.addEventListener("change", refreshReport);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  refreshReport();
});
for (const id of ["window", "segment"]) byId(id).addEventListener("change", refreshReport);

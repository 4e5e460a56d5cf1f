// Any report, as a table whose main figure is drawn as bars.

import { call } from "./api.js";
import { byId, element, figures, note, offer, showingProblem, table, words } from "./elements.js";
import { scope } from "./search.js";

const KINDS = ["searches", "words", "bigrams", "trigrams", "4-grams", "5-grams"];
const form = byId("report-form");
const fields = form.elements;
let asked = 0;

export async function startReports({ order, windows, segments }) {
  const { reports } = await call("reports");
  offer(fields.report, reports.map((name) => [name, words(name)]));
  offer(fields.kind, KINDS.slice(0, order + 1).map((name, n) => [n ? String(n) : "query", name]));
  offer(fields.a, [...windows, ...segments]);
  offer(fields.b, [windows.at(-1), ...windows.slice(0, -1), ...segments]);
  await refreshReport();
}

export async function refreshReport() {
  const name = fields.report.value;
  for (const label of form.querySelectorAll("[data-for]")) {
    label.control.disabled = label.hidden = !label.dataset.for.split(" ").includes(name);
  }
  const { report: _, ...options } = Object.fromEntries(new FormData(form));
  const number = ++asked;
  const answer = await call(`reports/${name}`, { ...scope(), ...options }).catch((error) => error);
  if (number !== asked) return;
  await showingProblem("report-problem", async () => {
    byId("report").replaceChildren();
    if (answer instanceof Error) throw answer;
    draw(answer);
  });
}

function draw({ title, columns, rows, summary = {}, notes = [], chart }) {
  const [names, cells] = [[...columns], rows.map((row) => columns.map((column) => row[column]))];
  if (chart) {
    const most = Math.max(...rows.map((row) => row[chart] ?? 0)) || 1;
    names.splice(1, 0, `${chart}, charted`);
    rows.forEach((row, place) => cells[place].splice(1, 0, bar((row[chart] ?? 0) / most)));
  }
  byId("report").append(
    element("h3", {}, title),
    figures(summary),
    rows.length ? table(title, names, cells) : note("There is nothing to list."),
    ...notes.map(note),
  );
}

function bar(share) {
  const filled = element("div", { className: "bar" });
  filled.style.width = `${100 * share}%`;
  return element("div", { className: "track", ariaHidden: "true" }, filled);
}

form.addEventListener("change", refreshReport);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  refreshReport();
});
for (const id of ["window", "segment"]) byId(id).addEventListener("change", refreshReport);

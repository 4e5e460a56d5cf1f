// Takes the token, shows the operator's sections, and keeps the page up to date.

import { call, setToken, token } from "./api.js";
import { byId, offer, showingProblem } from "./elements.js";
import { startReports } from "./reports.js";
import { refreshRules } from "./rules.js";
import { refreshSearch } from "./search.js";
import { drawStatus } from "./status.js";

const REFRESH_MS = 2000;
let isUnlocked = false;

async function refreshOperator() {
  const status = await call("status").catch((error) => {
    if (error.status !== 401 && error.status !== 403) throw error;
    setToken("");
    throw error.status === 401 ? new Error("That isn't the token.") : error;
  });
  const segments = [...new Set([byId("segment").value, ...status.segments])].sort();
  offer(byId("segment"), segments);
  offer(byId("window"), [["", "all"], ...status.windows]);
  byId("segment-choice").hidden = segments.length < 2;
  drawStatus(status);
  if (!isUnlocked) {
    isUnlocked = byId("unlock").hidden = true;
    for (const part of document.querySelectorAll(".operator, #lock")) part.hidden = false;
    startReports(status).catch((error) => (byId("report-problem").textContent = error.message));
  }
  await refreshRules(status.segments);
}

async function refresh() {
  const problemId = isUnlocked ? "status-problem" : "token-problem";
  await Promise.all([refreshSearch(), token && showingProblem(problemId, refreshOperator)]);
}

function takeTokenFromAddress() {
  const [, given] = location.hash.match(/^#token=(.*)/) ?? [];
  if (given === undefined) return;
  history.replaceState(null, "", location.pathname + location.search);
  // A token may hold a plus sign, which isn't a space here.
  setToken(new URLSearchParams(`token=${given.replaceAll("+", "%2B")}`).get("token"));
}

byId("unlock").addEventListener("submit", async (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  byId("token").value = "";
  await refresh();
  if (isUnlocked) byId("q").focus();
});

byId("lock").addEventListener("click", () => {
  setToken("");
  // Nothing that the token gave stays in the page.
  location.reload();
});

addEventListener("hashchange", takeTokenFromAddress);
takeTokenFromAddress();
for (;;) {
  if (!document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}

// Locks and unlocks the operator's sections, keeps the page up to date, and says when it can't.

import { call, isOutage, OUTDATED, setToken, token } from "./api.js";
import { byId, clock, draw, sentence } from "./elements.js";
import { refreshPicks } from "./picks.js";
import { followReport, resetReport } from "./reports.js";
import { refreshRules, resetRules } from "./rules.js";
import { offerScopes, refreshSuggestions, refreshTrends, resetScope } from "./search.js";
import { drawStatus } from "./status.js";

const REFRESH_MS = 2000;
let isUnlocked = false;
let currentAt = null;

function showOperator(isShown) {
  isUnlocked = byId("unlock").hidden = isShown;
  for (const part of document.querySelectorAll(".operator")) part.hidden = !isShown;
}

/** Nothing that the token gave stays in the page. It doesn't reload: the endpoint may be down. */
function lock(reason = "") {
  setToken("");
  draw(byId("token-problem"), reason);
  if (!isUnlocked) return;
  showOperator(false);
  byId("question").close();
  for (const part of document.querySelectorAll("[data-private]")) part.replaceChildren();
  resetReport();
  resetRules();
  resetScope();
  byId("token").focus();
}

async function refreshOperator() {
  let status;
  try {
    status = await call("status");
  } catch (error) {
    if (error.status === 403) return lock(sentence(error.message));
    if (error.status === 401) return lock(isUnlocked ? "The token has changed. Enter the new one." : "That isn't the token.");
    throw error;
  }
  draw(byId("token-problem"));
  offerScopes(status);
  drawStatus(status);
  if (!isUnlocked) showOperator(true);
  const [rules] = await Promise.all([refreshRules(status), refreshPicks()]);
  // A report may take long, and says so itself.
  followReport(status, rules);
}

async function refresh() {
  const results = await Promise.allSettled([refreshTrends(), token && refreshOperator(), refreshSuggestions()]);
  const errors = results.map(({ reason }) => reason);
  if (errors.includes(OUTDATED)) return;
  const [ofLookups, ofOperator] = errors.map((error) => (error && isOutage(error) ? error : null));
  // Lookups come from memory, so they go on for a while without Redis.
  const isRedisSilent = ofOperator && !ofOperator.status && !ofLookups;
  showOutage(isRedisSilent ? "Redis doesn't answer" : (ofLookups ?? ofOperator)?.message);
}

function showOutage(cause) {
  // What failed in the outage is no longer news.
  if (!cause && document.body.classList.contains("outage")) {
    for (const problem of document.querySelectorAll("main .problem[role]")) problem.replaceChildren();
  }
  if (!cause) currentAt = Date.now();
  const age = currentAt ? ` What you see is from ${clock(currentAt)}.` : "";
  draw(byId("outage"), cause && `${sentence(cause)}${age} The page keeps trying.`);
  document.body.classList.toggle("outage", Boolean(cause));
  for (const mark of document.querySelectorAll(".as-of")) draw(mark, cause && currentAt && `old: as of ${clock(currentAt)}`);
}

function takeTokenFromAddress() {
  const [, given] = location.hash.match(/^#token=(.*)/) ?? [];
  if (given === undefined) return;
  // A token may hold a plus sign, which isn't a space here.
  const isKept = setToken(new URLSearchParams(`token=${given.replaceAll("+", "%2B")}`).get("token"));
  const address = location.href.split("#")[0];
  // A browser leaves a redirect out of the history that it shows, but not a replaced state.
  if (isKept) location.replace(address);
  else history.replaceState(null, "", address);
}

byId("unlock").addEventListener("submit", async (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  byId("token").value = "";
  await refresh();
  if (isUnlocked) byId("q").focus();
});

byId("lock").addEventListener("click", () => lock());

// By the second click of a double one, the button may stand for another suggestion or rule.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not(.repeats)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener("hashchange", takeTokenFromAddress);
takeTokenFromAddress();
for (;;) {
  if (!document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}

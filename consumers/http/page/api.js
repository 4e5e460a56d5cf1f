// Calls the endpoint, with the token once there is one. Paths are relative, for use behind a proxy.

const KEY = "querygram-token";
const QUICK_MS = 4000;

export let token = stored(() => sessionStorage.getItem(KEY)) ?? "";

/** It is kept for this tab only. Returns whether it would outlive a reload. */
export function setToken(value) {
  // A header can't carry other characters, so they would look like an outage.
  token = value.replace(/[^ -~]/gu, "?");
  stored(() => (token ? sessionStorage.setItem(KEY, token) : sessionStorage.removeItem(KEY)));
  return stored(() => sessionStorage.getItem(KEY)) === token;
}

function stored(use) {
  try {
    return use();
  } catch {
    return null; // Browsers may forbid storage.
  }
}

/** What a call fails with if the token changed meanwhile. Its answer is for nobody now. */
export const OUTDATED = new Error("");

/** Whether the endpoint or its store is at fault, and not what was asked. */
export const isOutage = (error) => error !== OUTDATED && !(error.status < 500);

/**
 * Fails with the endpoint's own message. Empty parameters are left out. It settles only between
 * clicks, so that nothing is redrawn under a button that is held down.
 */
export async function call(path, parameters = {}, { method, body, timeoutMs = QUICK_MS, as = "json" } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const [sent, signal] = [token, AbortSignal.timeout(timeoutMs)];
  const headers = sent ? { authorization: `Bearer ${sent}` } : {};
  let response, answer;
  try {
    response = await fetch(`${path}?${query}`, { method, headers, body: JSON.stringify(body), cache: "no-cache", signal });
    answer = await response[response.ok ? as : "json"]();
  } catch {
    response = null;
  }
  await querygram.released();
  if (sent !== token) throw OUTDATED;
  if (!response) throw new Error("the endpoint doesn't answer");
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

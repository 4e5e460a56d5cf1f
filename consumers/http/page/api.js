// Calls the endpoint, with the token once there is one. Paths are relative, for use behind a proxy.

const KEY = "querygram-token";

export let token = stored(() => sessionStorage.getItem(KEY)) ?? "";

/** It is kept for this tab only. */
export function setToken(value) {
  // A header can't carry other characters, so they would look like an outage.
  token = value.replace(/[^ -~]/gu, "?");
  stored(() => (token ? sessionStorage.setItem(KEY, token) : sessionStorage.removeItem(KEY)));
}

function stored(use) {
  try {
    return use();
  } catch {
    return null; // Browsers may forbid storage.
  }
}

/** Fails with the endpoint's own message. Empty parameters are left out. */
export async function call(path, parameters = {}, { method, body } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  let response, answer;
  try {
    response = await fetch(`${path}?${query}`, { method, headers, body: JSON.stringify(body), cache: "no-cache" });
    answer = await response.json();
  } catch {
    throw new Error("the endpoint doesn't answer");
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

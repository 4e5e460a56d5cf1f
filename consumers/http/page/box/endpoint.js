// What the box asks of the endpoint, and tells it.

const PARAMETERS = ["segment", "limit", "window", "model", "type", "category"];
// Requests that hang would use up the browser's connections to the endpoint.
const TIMEOUT_MS = 4000;
const MOST_REPORTED = { position: 100, characters: 20000 };
const scriptUrl = document.currentScript.src;

/** A bare attribute, such as `data-history`, is on. */
const isOn = (option) => ![undefined, null, false, "false"].includes(option);

function parametersOf(options) {
  const given = { ...options.parameters?.() };
  for (const name of PARAMETERS) given[name] ??= options[name];
  return given;
}

async function get(path, parameters, options, cache) {
  const url = new URL(path, scriptUrl);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  const token = typeof options.token === "function" ? options.token() : options.token;
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  try {
    const response = await fetch(url, { headers, cache, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { error: "the endpoint doesn't answer" };
  }
}

/** The answer of /suggest, with `trends` for an empty box. It never fails: it may hold `error`. */
async function lookUp(typed, options, cache) {
  const given = parametersOf(options);
  const categories = isOn(options.categories) && !given.category && 1;
  const wantsTrends = !typed.trim() && isOn(options.trends ?? true) && !given.type;
  const [answer, trending] = await Promise.all([
    get("suggest", { q: typed, previous: previousSearch.read(), highlight: 1, categories, ...given }, options, cache),
    wantsTrends && get("trending", { segment: given.segment, category: given.category, limit: MOST_TRENDS }, options, cache),
  ]);
  return { ...answer, trends: trending.suggestions };
}

/** Tells that a list was used, or without `pick`, passed over. It holds no text and no id. */
function reportUse(search, pick, options) {
  const length = (text) => Math.min([...text].length, MOST_REPORTED.characters);
  const body = JSON.stringify({
    position: pick && Math.min(pick.position, MOST_REPORTED.position),
    source: pick?.row.source,
    typed: length(pick?.typed ?? search),
    length: length(search),
    segment: parametersOf(options).segment || undefined,
    variant: options.variant || undefined,
  });
  // It outlives the page, as a beacon would, but carries no cookie and no address.
  const request = { method: "POST", body, keepalive: true, credentials: "omit", referrerPolicy: "no-referrer" };
  fetch(new URL("picks", scriptUrl), request)
    .then(async (response) => response.ok || console.warn(`querygram: ${(await response.json()).error}`))
    .catch(() => {});
}

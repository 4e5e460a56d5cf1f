// Health, lag, drops and memory.

import { byId, changed, element, figures, note, shown, table } from "./elements.js";

export function drawStatus(status) {
  const { grams, hidden, min_users: floor, bad_messages: bad } = status;
  byId("status-figures").replaceChildren(
    ...status.warnings.map((warning) => element("p", { className: "problem" }, warning)),
    figures({
      counted: status.counted,
      dropped: status.read - status.counted,
      lag: status.lag + status.posts_waiting,
      workers: status.workers,
      grams,
      Redis: `${shown(status.memory_bytes / 1e6)} MB`,
    }),
    note(`The floor hides ${shown(hidden)} of ${shown(grams)} grams: each has fewer than ${floor} different voters.`),
  );
  const { kafka, topic, redis, windows, order, count, seeds } = status;
  const drops = Object.entries(status.dropped).map(([reason, number]) => [`dropped as ${reason}`, number]);
  const settings = { Kafka: kafka, topic, Redis: redis, windows: windows.join(", "), order, count };
  const samples = bad.map(({ reason, detail, where, hint }) => [reason, hint ?? detail, where]);
  if (!changed(byId("status-details"), [drops, settings, seeds, samples])) return;
  byId("status-details").replaceChildren(
    figures({ ...Object.fromEntries(drops), ...settings, seeds: seeds.join(", ") || null }, "pairs"),
    ...(bad.length ? [table("Bad messages", ["bad message", "detail", "where"], samples)] : []),
  );
}

// Health, lag, drops and memory.

import { byId, counted, draw, element, figures, note, sentence, shown, table } from "./elements.js";

export function drawStatus(status) {
  const { grams, hidden, min_users: floor, bad_messages: bad } = status;
  draw(byId("status-figures"),
    ...status.warnings.map((warning) => element("p", { key: "warning", className: "problem" }, sentence(warning))),
    figures({
      counted: status.counted,
      dropped: status.read - status.counted,
      waiting: status.lag + status.posts_waiting,
      workers: status.workers,
      phrases: grams,
      Redis: `${shown(status.memory_bytes / 1e6)} MB`,
    }),
    hidden > 0 && note(`${shown(hidden)} of ${counted(grams, "phrase")} stay hidden until ${floor} different people have searched for each.`),
  );
  const { kafka, topic, redis, windows, order, count, seeds } = status;
  const drops = Object.entries(status.dropped).map(([reason, number]) => [`dropped as ${reason}`, number]);
  const settings = { Kafka: kafka, topic, Redis: redis, windows: windows.join(", "), order, count };
  const samples = bad.map(({ reason, detail, where, hint }) => [reason, hint ?? detail, where]);
  draw(byId("status-details"),
    figures({ ...Object.fromEntries(drops), ...settings, seeds: seeds.join(", ") || null }, "pairs"),
    bad.length > 0 && table("Bad messages", ["bad message", "detail", "where"], samples),
  );
}

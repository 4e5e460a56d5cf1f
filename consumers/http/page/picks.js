// How often visitors take a suggestion, for each variant of the box.

import { call } from "./api.js";
import { byId, draw, note, table } from "./elements.js";
import { scope } from "./search.js";

const COLUMNS = ["variant", "lists shown", "picks", "pick rate, %", "mean position", "keystrokes saved"];
const asked = () => ({ days: byId("pick-days").value, segment: scope().segment });

export async function refreshPicks() {
  const parameters = asked();
  const { variants } = await call("picks", parameters);
  if (JSON.stringify(parameters) !== JSON.stringify(asked())) return;
  const rows = variants.map((row) => [row.variant, row.lists, row.picks, 100 * row.pick_rate, row.mean_position, row.keystrokes_saved]);
  draw(byId("pick-figures"), ...(rows.length
    ? [table("Picks by variant", COLUMNS, rows, (place) => rows[place][0]), note(`In the segment ${parameters.segment}. A list counts once, when its search is submitted.`)]
    : [note(`No box in the segment ${parameters.segment} has reported yet. Put querygram.js on your site, and give it a data-variant to compare two versions.`)]));
}

// The next refresh tells of an outage.
for (const id of ["pick-days", "segment"]) byId(id).addEventListener("change", () => byId("picks").hidden || refreshPicks().catch(() => {}));

import { readdirSync } from "node:fs";
import path from "node:path";
import { fixture, read } from "./user.js";
import { untilEqual } from "./wait.js";

/** What a user picks in fixtures/moving, and what the editor then shows. It goes up the file, so the lines stay. */
export const MOVES = [
  { line: 21, title: "Write the resource", shows: /"bucket"\s\{\}/ },
  { line: 16, title: "Remove the `count`", refusal: /is not known offline/ },
  { line: 12, title: "Remove the `count`", shows: /from\s=\sterraform_data.audit\[0\]/ },
  { line: 10, title: "Add `count", shows: /from\s=\sterraform_data.lock/ },
  { line: 5, title: "Change `count`", shows: /toset\(var.zones\)/ },
  { line: 1, title: "into a new module", shows: /module\s"server"/ },
];

/** Waits until the folder of `file` holds all that fixtures/moving-done does. */
export async function untilMoved(file) {
  const done = fixture("moving-done");
  for (const name of readdirSync(done, { recursive: true }).filter((name) => name.endsWith(".tf"))) {
    await untilEqual(() => read(path.join(file, "..", name)), read(path.join(done, name)));
  }
}

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const page = readFileSync(new URL("../../../docs/editors.md", import.meta.url), "utf8");

/** The code block of the set-up page that holds `words`. The tests follow the page, so that it cannot go stale. */
export function pageBlock(words) {
  const blocks = [...page.matchAll(/^```\w+\n(.*?)^```$/gms)].map((match) => match[1]);
  const found = blocks.filter((block) => block.includes(words));
  assert.equal(found.length, 1, `docs/editors.md should have one code block with "${words}"`);
  return found[0];
}

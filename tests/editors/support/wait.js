import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

/** Only a failing test waits this long, so it can suit the most loaded machine. */
export const TIMEOUT_MS = Number(process.env.TFSHAPE_TEST_TIMEOUT ?? 120) * 1000;
const POLL_MS = 100;

/** Runs `check` until it stops throwing. When time runs out, its last error fails the test. */
async function eventually(check) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
    await setTimeout(POLL_MS);
  }
}

export function untilMatch(read, pattern) {
  return eventually(async () => {
    const text = await read();
    assert.ok(pattern.test(text), `${pattern} is not in:\n${text}`);
  });
}

export function untilEqual(read, expected) {
  return eventually(async () => assert.equal(await read(), expected));
}

import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for an overloaded machine. Only a failing test waits this long. */
const PATIENCE_MS = 90000;

/** Polls until `condition` gives something truthy, and returns that. Errors count as "not yet". */
export async function waitUntil(condition, what = condition) {
  const deadline = Date.now() + PATIENCE_MS;
  let last;
  while (Date.now() < deadline) {
    try {
      last = await condition();
      if (last) return last;
    } catch (error) {
      last = error;
    }
    await sleep(100);
  }
  throw new Error(`gave up waiting for ${what}; last: ${last}`);
}

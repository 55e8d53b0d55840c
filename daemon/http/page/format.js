// Figures and states in words.

/** @param {?number} seconds */
export function formatDuration(seconds) {
  if (seconds === null) return '';
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  return `${seconds.toFixed(1)} s`;
}

/** @param {import('./api.js').Camera} camera */
export function formatRate({ state, fps }) {
  return state === 'up' ? `${fps.toFixed(1)} fps` : '';
}

/** @param {(string | null | undefined | false)[]} parts Empty ones are left out. */
export function joined(...parts) {
  return parts.filter(Boolean).join(' · ');
}

/** @param {import('./api.js').Camera} camera */
export function whyNoPicture({ state }) {
  return { up: '', connecting: 'Connecting…', down: 'No signal', ended: 'End of file' }[state];
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

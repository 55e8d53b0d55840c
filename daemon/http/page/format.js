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

/** @param {number} milliseconds */
export function formatLength(milliseconds) {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {number} share From 0 to 1. */
export function formatShare(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.001 ? 2 : 1)}%`;
}

/** @param {Date} time Shown in the browser's time zone, with its date unless that is today. */
export function formatTime(time) {
  const clock = time.toLocaleTimeString([], { hourCycle: 'h23' });
  if (time.toDateString() === new Date().toDateString()) return clock;
  return `${time.toLocaleDateString([], { day: 'numeric', month: 'short' })}, ${clock}`;
}

/** @param {Date} time As a `datetime-local` field takes it. */
export function formatLocalMinute(time) {
  return new Date(time.getTime() - 60000 * time.getTimezoneOffset()).toISOString().slice(0, 16);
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

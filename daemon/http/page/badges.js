// What a camera is doing, and what is wrong with it, at a glance.

import { find, instantiate, setRows } from './dom.js';

/** @typedef {import('./api.js').Camera} Camera */
/** @typedef {import('./api.js').EventSink} EventSink */

/**
 * @param {Camera} camera
 * @param {EventSink[]} sinks
 * @returns {{name: string, error: ?string}[]} Its outputs that fail, and the event sinks that do.
 */
export function failuresOf(camera, sinks) {
  return [...camera.outputs, ...sinks.map(({ name, error }) => ({ name: sinkLabel(name), error }))]
    .filter(({ error }) => error);
}

/** @param {string} name */
export function sinkLabel(name) {
  return { file: 'event file', mqtt: 'MQTT' }[name] || name;
}

/**
 * @param {HTMLElement} root Holds a list `.badges`.
 * @param {Camera} camera
 * @param {EventSink[]} sinks
 */
export function showBadges(root, camera, sinks) {
  const { zones, outputs, redacts } = camera;
  const failures = failuresOf(camera, sinks);
  const states = {
    motion: zones.some(({ motion }) => motion),
    recording: outputs.some(({ kind, active, error }) => kind === 'record' && active && !error),
    redacted: redacts,
  };
  const badges = [
    ...failures.map(({ name }) => ({ kind: 'failing', text: `${name} failing` })),
    ...Object.entries(states).filter(([, holds]) => holds).map(([kind]) => ({ kind, text: kind })),
  ];
  root.classList.toggle('failing', failures.length > 0);
  root.classList.toggle('motion', states.motion);
  setRows(find(root, '.badges', Element), badges, () => instantiate('badge'), (row, badge) => {
    row.dataset.kind = badge.kind;
    if (row.textContent !== badge.text) row.textContent = badge.text;
  });
}

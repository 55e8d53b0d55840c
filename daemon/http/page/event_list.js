// A camera's latest events, the newest first.

import { openEvents } from './api.js';
import { instantiate, setTexts } from './dom.js';
import { joined } from './format.js';

const MAX_EVENTS = 30;

/** @param {import('./api.js').CameraEvent} event */
function rowOf({ time, type, zone, area }) {
  const row = instantiate('event');
  row.title = time;
  setTexts(row, {
    'time': new Date(time).toLocaleTimeString([], { hourCycle: 'h23' }),
    '.label': type.replace('_', ' '),
    '.details': joined(zone, area !== undefined && `${(100 * area).toFixed(1)}%`),
  });
  return row;
}

/**
 * @param {Element} list
 * @param {string} camera
 * @param {AbortSignal} signal
 */
export function followEvents(list, camera, signal) {
  if (signal.aborted) return;
  const source = openEvents(camera, MAX_EVENTS);
  const close = () => source.close();
  signal.addEventListener('abort', close);
  source.onopen = () => list.replaceChildren();
  source.onmessage = ({ data }) => {
    list.prepend(rowOf(JSON.parse(data)));
    if (list.children.length > MAX_EVENTS) list.children[MAX_EVENTS].remove();
  };
  // The browser's own retries end with the first refusal.
  source.onerror = () => {
    close();
    signal.removeEventListener('abort', close);
    setTimeout(() => followEvents(list, camera, signal), 2000);
  };
}

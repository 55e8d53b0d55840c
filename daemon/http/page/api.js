// The daemon's HTTP API, as docs/http.md describes it.

/** @typedef {[x: number, y: number]} Point In the source picture, from 0 to 1. */
/** @typedef {[x0: number, y0: number, x1: number, y1: number]} Box */
/** @typedef {{name: string, seconds: number}} StageTime */

/**
 * @typedef {object} Output
 * @property {string} name
 * @property {string} kind
 * @property {boolean} active
 * @property {boolean} unredacted
 * @property {?Box} box
 * @property {?string} url
 * @property {?string} encoder
 * @property {number} viewers
 * @property {?string} error
 */

/**
 * @typedef {object} Zone
 * @property {string} name
 * @property {Point[]} polygon
 * @property {number} min_area
 * @property {number} max_area
 * @property {number} area
 * @property {boolean} motion
 */

/**
 * @typedef {object} Camera
 * @property {string} name
 * @property {'connecting' | 'up' | 'down' | 'ended'} state
 * @property {number} fps
 * @property {?number} latency
 * @property {string} device
 * @property {?string} decoder
 * @property {?string} codec
 * @property {?number} width
 * @property {?number} height
 * @property {?Box} box
 * @property {string[]} views
 * @property {?string} last_error
 * @property {StageTime[]} stage_times
 * @property {boolean} redacts
 * @property {?boolean} mask_trusted
 * @property {Zone[]} zones
 * @property {Output[]} outputs
 */

/**
 * @typedef {object} CameraEvent
 * @property {string} time
 * @property {string} type
 * @property {string} [id]
 * @property {string} [zone]
 * @property {number} [area]
 * @property {string} [snapshot]
 * @property {string} [clip]
 */

/** @typedef {{name: string, error: ?string}} EventSink */

/**
 * Relative to the page, which a proxy may serve under any path. A login in the page's own address
 * is left out, since `fetch` refuses such URLs.
 * @param {string} path As the daemon gives it, with a leading slash.
 */
export function urlOfPath(path) {
  return new URL(`.${path}`, location.origin + location.pathname);
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 */
function urlOf(route, query = {}) {
  const url = urlOfPath(`/api/${route}`);
  url.search = new URLSearchParams(query).toString();
  return url;
}

/**
 * Throws the daemon's own words if it refuses.
 * @param {URL} url
 * @param {RequestInit} options
 */
async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {URL} url */
async function fetchStatus(url) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(new Error('it takes too long')), 15000);
  return (await request(url, { signal: timeout.signal })).json();
}

/**
 * @param {string} [camera] Only this one.
 * @returns {Promise<Camera[]>}
 */
export function listCameras(camera) {
  return fetchStatus(urlOf('cameras', camera ? { camera } : {}));
}

/** @returns {Promise<EventSink[]>} */
export function listEventSinks() {
  return fetchStatus(urlOf('event_sinks'));
}

/**
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @returns {Promise<CameraEvent[]>}
 */
export async function searchHistory(query, signal) {
  return (await request(urlOf('history', query), { signal })).json();
}

/**
 * @param {string} camera
 * @param {Date} from
 * @param {Date} to
 */
export function clipPath(camera, from, to) {
  return `/api/cameras/${camera}/clip.mp4?from=${from.toISOString()}&to=${to.toISOString()}`;
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 */
export async function fetchBlob(url, signal) {
  return (await request(url, { signal })).blob();
}

/**
 * @param {string} camera
 * @param {number} maxSide
 * @param {AbortSignal} signal
 */
export function fetchSnapshot(camera, maxSide, signal) {
  const url = urlOf(`cameras/${camera}/snapshot.jpg`, { max_side: String(maxSide) });
  return fetchBlob(url, signal);
}

/**
 * @param {string} camera
 * @param {Record<string, string>} choice Either `view` or `output`.
 * @param {AbortSignal} signal
 */
export async function openStream(camera, choice, signal) {
  const url = urlOf(`cameras/${camera}/stream.mjpeg`, { ...choice, max_side: '1920' });
  return /** @type {ReadableStream<Uint8Array>} */ ((await request(url, { signal })).body);
}

/**
 * @param {string} camera
 * @param {number} recent
 */
export function openEvents(camera, recent) {
  return new EventSource(urlOf('events', { camera, recent: String(recent) }));
}

export async function reloadConfig() {
  await request(urlOf('reload'), { method: 'POST' });
}

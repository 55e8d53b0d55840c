// The daemon's HTTP API, as docs/http.md describes it.

/** @typedef {[x: number, y: number]} Point In the source picture, from 0 to 1. */
/** @typedef {[x0: number, y0: number, x1: number, y1: number]} Box */
/** @typedef {{name: string, seconds: number}} StageTime */

/**
 * @typedef {object} Output
 * @property {string} name
 * @property {?string} url
 * @property {?string} encoder
 * @property {number} viewers
 * @property {?string} error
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
 * @property {{name: string, polygon: Point[]}[]} zones
 * @property {Output[]} outputs
 */

/** @typedef {{time: string, type: string, zone?: string, area?: number}} CameraEvent */

/**
 * Relative to the page, which a proxy may serve under any path. A login in the page's own address
 * is left out, since `fetch` refuses such URLs.
 * @param {string} path
 * @param {Record<string, string>} query
 */
function urlOf(path, query = {}) {
  const url = new URL(`api/${path}`, location.origin + location.pathname);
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

/** @returns {Promise<Camera[]>} */
export async function listCameras() {
  const patience = new AbortController();
  setTimeout(() => patience.abort(new Error('it takes too long')), 15000);
  return (await request(urlOf('cameras'), { signal: patience.signal })).json();
}

/**
 * @param {string} camera
 * @param {number} maxSide
 * @param {AbortSignal} signal
 */
export async function fetchSnapshot(camera, maxSide, signal) {
  const url = urlOf(`cameras/${camera}/snapshot.jpg`, { max_side: String(maxSide) });
  return (await request(url, { signal })).blob();
}

/**
 * @param {string} camera
 * @param {string} view
 * @param {AbortSignal} signal
 */
export async function openStream(camera, view, signal) {
  const url = urlOf(`cameras/${camera}/stream.mjpeg`, { view, max_side: '1920' });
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

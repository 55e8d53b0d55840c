import { clipPath, openEvents, searchHistory, urlOfPath } from './api.js';
import { find, instantiate, setOptions, setTexts } from './dom.js';
import {
  formatLength, formatLocalMinute, formatShare, formatTime, joined, messageOf,
} from './format.js';
import { Player } from './player.js';

/** @typedef {import('./api.js').CameraEvent} CameraEvent */
/** @typedef {{first: CameraEvent, end?: CameraEvent}} Occurrence A motion, or another event. */

const PAGE_EVENTS = 60;
/** A view that is left open keeps no more than this. */
const MAX_LIVE_EVENTS = 2000;
/** A clip starts this long before its motion. */
const LEAD_MS = 3000;
/** This much is played of a motion that has no end, as after a crash. */
const MAX_OPEN_MS = 10 * 60 * 1000 - LEAD_MS;

/** A camera's events, the newest first: the latest as they come, or those around a chosen time. */
export class EventList {
  /**
   * @param {HTMLElement} view
   * @param {string} camera
   */
  constructor(view, camera) {
    this.camera = camera;
    this.card = find(view, '.event-card', HTMLElement);
    this.list = find(this.card, '.events', HTMLElement);
    this.zone = find(this.card, '.event-zone', HTMLSelectElement);
    this.time = find(this.card, '.event-time', HTMLInputElement);
    this.older = find(this.card, '.older', HTMLButtonElement);
    this.player = new Player(find(view, '.player', HTMLDialogElement));
    /** @type {Map<string, CameraEvent>} */
    this.events = new Map();
    /** @type {Map<string, HTMLElement>} */
    this.rows = new Map();
    this.search = new AbortController();
    this.isLive = true;
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    const onClick = (/** @type {string} */ button, /** @type {() => void} */ action) =>
      find(this.card, button, Element).addEventListener('click', action, { signal });
    this.card.addEventListener('change', ({ target }) => {
      if (target === this.time) this.isLive = !this.time.value;
      this.restart();
    }, { signal });
    onClick('.older', () => this.load({ to: this.occurrences().slice(-1)[0].first.time }));
    onClick('.play-time', () => this.player.showTime(this.camera, new Date(this.time.value)));
    onClick('.latest', () => {
      this.isLive = true;
      this.restart();
    });
    signal.addEventListener('abort', () => this.search.abort());
    this.restart();
  }

  /** @param {import('./api.js').Camera} camera */
  update({ zones, outputs }) {
    this.zone.hidden = zones.length < 2;
    setOptions(this.zone, 'All zones', zones);
    const recordings = outputs.filter(({ kind }) => kind === 'record');
    this.player.setRecordings(recordings);
    this.card.classList.toggle('recorded', recordings.length > 0);
    // It shows the present, so that today's date need not be typed.
    if (this.isLive && document.activeElement !== this.time) {
      this.time.value = formatLocalMinute(new Date());
    }
  }

  async restart() {
    this.search.abort();
    this.search = new AbortController();
    this.events.clear();
    find(this.card, '.past', HTMLElement).hidden = this.isLive;
    if (this.isLive) {
      this.follow(this.search.signal);
      return;
    }
    const time = new Date(this.time.value).toISOString();
    await Promise.all([this.load({ to: time }), this.load({ from: time })]);
    this.markNearest(time);
  }

  /** @param {AbortSignal} signal */
  follow(signal) {
    if (signal.aborted) return;
    // The latest few may not have reached the event file yet.
    const source = openEvents(this.camera, 10);
    const close = () => source.close();
    signal.addEventListener('abort', close);
    source.onopen = () => this.load({});
    source.onmessage = ({ data }) => {
      if (this.events.size > MAX_LIVE_EVENTS) this.restart();
      else this.add([JSON.parse(data)]);
    };
    // The browser's own retries end with the first refusal.
    source.onerror = () => {
      close();
      signal.removeEventListener('abort', close);
      setTimeout(() => this.follow(signal), 2000);
    };
  }

  /** @param {{from?: string, to?: string}} range */
  async load(range) {
    const { signal } = this.search;
    const zone = this.zone.value ? { zone: this.zone.value } : null;
    try {
      const events = await searchHistory(
        { camera: this.camera, limit: String(PAGE_EVENTS), ...zone, ...range }, signal);
      if (!range.from) this.older.hidden = events.length < PAGE_EVENTS;
      setTexts(this.card, { '.error': '' });
      this.add(events);
    } catch (error) {
      if (!signal.aborted) setTexts(this.card, { '.error': messageOf(error) });
    }
  }

  /** @param {CameraEvent[]} events */
  add(events) {
    for (const event of events) {
      if (this.zone.value && event.zone !== this.zone.value) continue;
      this.events.set(`${event.type} ${event.id || event.time}`, event);
    }
    // Rows are kept, so that their pictures are not fetched again.
    const before = this.rows;
    this.rows = new Map(this.occurrences().map((occurrence) => {
      const key = keyOf(occurrence);
      return [key, before.get(key) || this.makeRow(occurrence)];
    }));
    for (const [key, row] of before) if (!this.rows.has(key)) row.remove();
    [...this.rows.values()].forEach((row, i) => {
      if (this.list.children[i] !== row) this.list.insertBefore(row, this.list.children[i]);
    });
  }

  /** @returns {Occurrence[]} The newest first. */
  occurrences() {
    return [...this.events.values()]
      .filter(({ type, id }) => type !== 'motion_end' || !this.events.has(`motion_start ${id}`))
      .reverse()
      .sort((a, b) => Date.parse(b.time) - Date.parse(a.time))
      .map((first) => ({ first, end: this.events.get(`motion_end ${first.id}`) }));
  }

  /** @param {string} time */
  markNearest(time) {
    const at = Date.parse(time);
    const distance = (/** @type {Occurrence} */ { first, end = first }) =>
      Math.max(Date.parse(first.time) - at, at - Date.parse(end.time), 0);
    const [nearest] = this.occurrences().sort((a, b) => distance(a) - distance(b));
    for (const [key, row] of this.rows) {
      if (!row.classList.toggle('nearest', key === keyOf(nearest))) continue;
      this.list.scrollTop = row.offsetTop - (this.list.clientHeight - row.offsetHeight) / 2;
    }
  }

  /** @param {Occurrence} occurrence */
  makeRow({ first, end }) {
    const row = instantiate(first.id ? 'motion' : 'event');
    row.title = first.time;
    setTexts(row, { 'time': formatTime(new Date(first.time)) });
    if (!first.id) {
      setTexts(row, { '.label': first.type.replace('_', ' ') });
      return row;
    }
    const { zone, area = 0, snapshot, clip } = end || first;
    const length = end && end !== first && Date.parse(end.time) - Date.parse(first.time);
    const half = end ? 'motion ended' : 'motion started';
    setTexts(row, {
      '.label': length ? `motion for ${formatLength(length)}` : half,
      '.details': joined(zone, formatShare(area)),
    });
    const picture = find(row, 'img', HTMLImageElement);
    picture.addEventListener('error', () => picture.remove());
    if (snapshot) picture.src = urlOfPath(snapshot).href;
    else picture.remove();

    const button = find(row, 'button', HTMLButtonElement);
    button.classList.toggle('playable', Boolean(clip));
    button.classList.toggle('unfinished', !end);
    const title = joined(this.camera, zone, formatTime(new Date(first.time)));
    button.addEventListener('click',
      () => this.player.show({ title, snapshot, clip: clip || this.clipOf({ first, end }) }));
    return row;
  }

  /**
   * For a motion that names no clip, since it is still going on or its recording is unredacted.
   * @param {Occurrence} occurrence
   */
  clipOf({ first, end }) {
    const start = Date.parse(first.time);
    const to = end ? Date.parse(end.time) : start + MAX_OPEN_MS;
    return clipPath(this.camera, new Date(start - LEAD_MS), new Date(to));
  }
}

/** @param {Occurrence} occurrence */
function keyOf({ first, end }) {
  return `${first.type} ${first.id || first.time} ${Boolean(end)}`;
}

import { failuresOf, showBadges } from './badges.js';
import { find, instantiate, setTexts } from './dom.js';
import { formatDuration, formatRate, joined, whyNoPicture } from './format.js';
import { Thumbnails } from './thumbnails.js';

/** @typedef {import('./api.js').Camera} Camera */
/** @typedef {import('./api.js').EventSink} EventSink */

/** A tile for each camera. */
export class Grid {
  constructor() {
    this.element = instantiate('grid');
    this.list = find(this.element, '.grid', HTMLElement);
    this.filter = find(this.element, '.filter', HTMLInputElement);
    this.thumbnails = new Thumbnails();
    /** @type {Map<string, HTMLElement>} */
    this.tiles = new Map();
    this.filter.addEventListener('input', () => this.applyFilter());
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    this.thumbnails.run(signal);
  }

  /**
   * @param {Camera[]} cameras
   * @param {EventSink[]} sinks
   */
  update(cameras, sinks) {
    const names = new Set(cameras.map(({ name }) => name));
    for (const [name, tile] of this.tiles) {
      if (names.has(name)) continue;
      this.thumbnails.remove(tile);
      this.tiles.delete(name);
      tile.remove();
    }
    cameras.forEach((camera, i) => {
      const tile = this.tiles.get(camera.name) || this.addTile(camera.name);
      fill(tile, camera, sinks);
      if (this.list.children[i] !== tile) this.list.insertBefore(tile, this.list.children[i]);
    });
    this.applyFilter();
  }

  /** @param {string} name */
  addTile(name) {
    const tile = instantiate('tile');
    tile.setAttribute('href', `#/cameras/${name}`);
    this.tiles.set(name, tile);
    this.thumbnails.add(tile, name);
    return tile;
  }

  applyFilter() {
    const wanted = this.filter.value.trim().toLowerCase();
    let shown = 0;
    for (const [name, tile] of this.tiles) {
      tile.hidden = !name.toLowerCase().includes(wanted) && !statesOf(tile).includes(wanted);
      if (!tile.hidden) shown += 1;
    }
    this.list.dataset.crowd = crowdOf(shown);
    find(this.element, '.empty', HTMLElement).hidden = shown > 0;
  }
}

/** @param {HTMLElement} tile */
function statesOf(tile) {
  const badges = [...tile.querySelectorAll('.badges li')];
  return [tile.dataset.state, ...badges.map((badge) => badge.getAttribute('data-kind'))];
}

/** @param {number} count */
function crowdOf(count) {
  if (count > 24) return 'many';
  return count > 6 ? 'some' : 'few';
}

/**
 * @param {HTMLElement} tile
 * @param {Camera} camera
 * @param {EventSink[]} sinks
 */
function fill(tile, camera, sinks) {
  const [failure] = camera.state === 'up' ? failuresOf(camera, sinks) : [];
  const error = failure ? `${failure.name}: ${failure.error}` : camera.last_error;
  tile.dataset.state = camera.state;
  tile.title = joined(camera.name, error);
  showBadges(tile, camera, sinks);
  setTexts(tile, {
    '.name': camera.name,
    '.state': camera.state,
    '.figures': joined(formatRate(camera), formatDuration(camera.latency)),
    '.error': error,
    '.veil': whyNoPicture(camera),
  });
}

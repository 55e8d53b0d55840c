import { find, instantiate, setTexts } from './dom.js';
import { formatDuration, formatRate, joined, whyNoPicture } from './format.js';
import { Thumbnails } from './thumbnails.js';

/** @typedef {import('./api.js').Camera} Camera */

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

  /** @param {Camera[]} cameras */
  update(cameras) {
    const names = new Set(cameras.map(({ name }) => name));
    for (const [name, tile] of this.tiles) {
      if (names.has(name)) continue;
      this.thumbnails.remove(tile);
      this.tiles.delete(name);
      tile.remove();
    }
    cameras.forEach((camera, i) => {
      const tile = this.tiles.get(camera.name) || this.addTile(camera.name);
      fill(tile, camera);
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
      tile.hidden = !name.toLowerCase().includes(wanted) && tile.dataset.state !== wanted;
      if (!tile.hidden) shown += 1;
    }
    this.list.dataset.crowd = crowdOf(shown);
    find(this.element, '.empty', HTMLElement).hidden = shown > 0;
  }
}

/** @param {number} count */
function crowdOf(count) {
  if (count > 24) return 'many';
  return count > 6 ? 'some' : 'few';
}

/**
 * @param {HTMLElement} tile
 * @param {Camera} camera
 */
function fill(tile, camera) {
  tile.dataset.state = camera.state;
  tile.title = joined(camera.name, camera.last_error);
  setTexts(tile, {
    '.name': camera.name,
    '.state': camera.state,
    '.figures': joined(formatRate(camera), formatDuration(camera.latency)),
    '.error': camera.last_error,
    '.veil': whyNoPicture(camera),
  });
}

import { fetchSnapshot } from './api.js';
import { find, paint } from './dom.js';

/** Of a browser's six connections, this leaves two for all else. */
const MAX_REQUESTS = 4;
const REFRESH_MS = 1000;

/**
 * @typedef {object} Thumbnail
 * @property {HTMLElement} tile
 * @property {string} camera
 * @property {boolean} visible
 * @property {number} dueAt Infinite while its picture is on the way.
 */

/** Polls a snapshot for each tile that is on the screen, the stalest first. */
export class Thumbnails {
  constructor() {
    /** @type {Map<Element, Thumbnail>} */
    this.all = new Map();
    this.requests = 0;
    this.observer = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) {
        const thumbnail = this.all.get(target);
        if (thumbnail) thumbnail.visible = isIntersecting;
      }
    });
  }

  /**
   * @param {HTMLElement} tile
   * @param {string} camera
   */
  add(tile, camera) {
    this.all.set(tile, { tile, camera, visible: false, dueAt: 0 });
    this.observer.observe(tile);
  }

  /** @param {HTMLElement} tile */
  remove(tile) {
    this.all.delete(tile);
    this.observer.unobserve(tile);
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    const timer = setInterval(() => this.requestDue(signal), 100);
    signal.addEventListener('abort', () => clearInterval(timer));
  }

  /** @param {AbortSignal} signal */
  requestDue(signal) {
    const now = performance.now();
    [...this.all.values()]
      .filter(({ tile, visible, dueAt }) => visible && dueAt <= now && tile.dataset.state === 'up')
      .sort((a, b) => a.dueAt - b.dueAt)
      .slice(0, MAX_REQUESTS - this.requests)
      .forEach((thumbnail) => this.refresh(thumbnail, signal));
  }

  /**
   * @param {Thumbnail} thumbnail
   * @param {AbortSignal} signal
   */
  async refresh(thumbnail, signal) {
    const canvas = find(thumbnail.tile, 'canvas', HTMLCanvasElement);
    this.requests += 1;
    thumbnail.dueAt = Infinity;
    try {
      await paint(canvas, await fetchSnapshot(thumbnail.camera, maxSideFor(canvas), signal));
    } catch (error) {
      // No picture is better than an old one that looks live.
      if (!signal.aborted) canvas.width = 0;
    }
    thumbnail.dueAt = performance.now() + REFRESH_MS;
    this.requests -= 1;
    if (!signal.aborted) this.requestDue(signal);
  }
}

/**
 * The daemon shrinks by whole factors, so it is given some room.
 * @param {HTMLCanvasElement} canvas
 */
function maxSideFor(canvas) {
  return Math.max(64, Math.round(1.5 * canvas.clientWidth * Math.min(devicePixelRatio, 2)));
}

import { find, instantiate, setRows, setTexts } from './dom.js';
import { formatShare } from './format.js';

/** @typedef {import('./api.js').Box} Box */
/** @typedef {import('./api.js').Camera} Camera */
/** @typedef {import('./api.js').Zone} Zone */

/** A camera's zones with their live levels: drawn on the picture, and listed beside it. */
export class ZoneDisplay {
  /** @param {HTMLElement} view */
  constructor(view) {
    this.layer = find(view, '.zone-layer', HTMLElement);
    this.card = find(view, '.zone-card', HTMLElement);
    this.toggle = find(view, '.show-zones', HTMLButtonElement);
    this.toggle.addEventListener('click', () => {
      this.layer.hidden = !this.layer.hidden;
      this.toggle.setAttribute('aria-pressed', String(!this.layer.hidden));
    });
  }

  /** @param {Camera} camera */
  update({ state, box, zones, mask_trusted: trusted }) {
    this.card.hidden = this.toggle.hidden = zones.length === 0;
    setRows(this.layer, box ? zones : [], () => instantiate('zone-shape'),
      (shape, zone) => showShape(shape, zone, /** @type {Box} */ (box)));
    setRows(find(this.card, 'ul', Element), zones, () => instantiate('zone-level'), showLevel);
    find(this.card, '.learning', HTMLElement).hidden = state !== 'up' || Boolean(trusted);
  }
}

/**
 * @param {HTMLElement} shape
 * @param {Zone} zone
 * @param {Box} box The part of the source that the picture shows.
 */
function showShape(shape, { name, polygon, area, motion }, [x0, y0, x1, y1]) {
  const isInView = polygon.some(([x]) => x > x0) && polygon.some(([x]) => x < x1)
    && polygon.some(([, y]) => y > y0) && polygon.some(([, y]) => y < y1);
  shape.hidden = !isInView;
  shape.classList.toggle('motion', motion);
  find(shape, 'svg', Element).setAttribute('viewBox', `${x0} ${y0} ${x1 - x0} ${y1 - y0}`);
  find(shape, 'polygon', Element).setAttribute('points', polygon.join(' '));
  const [x, y] = polygon.reduce((best, corner) =>
    (corner[0] + corner[1] < best[0] + best[1] ? corner : best));
  const within = (/** @type {number} */ share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
  shape.style.setProperty('--left', within((x - x0) / (x1 - x0)));
  shape.style.setProperty('--top', within((y - y0) / (y1 - y0)));
  setTexts(shape, { '.tag': `${name} ${formatShare(area)}` });
}

/**
 * The bar is at its middle at `min_area`, and fills ever more slowly beyond.
 * @param {HTMLElement} row
 * @param {Zone} zone
 */
function showLevel(row, { name, area, min_area: least, max_area: most, motion }) {
  row.classList.toggle('motion', motion);
  row.style.setProperty('--share', String(area > 0 ? area / (area + least) : 0));
  setTexts(row, {
    '.label': name,
    '.level': formatShare(area),
    '.limits': most < 1 ? `${formatShare(least)}–${formatShare(most)}` : `≥ ${formatShare(least)}`,
  });
}

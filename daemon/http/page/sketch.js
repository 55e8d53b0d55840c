import { find } from './dom.js';

/** @typedef {import('./api.js').Box} Box */
/** @typedef {import('./api.js').Point} Point */

/** How near a corner a press must be to drag it, and how near an edge to snap to it. */
const REACH_PX = { mouse: 10, touch: 20 };

/**
 * A polygon that is drawn on the picture with a mouse, pen or finger. Its corners are in source
 * coordinates: the SVG's view box is the part of the source that `crop` has left.
 */
export class Sketch {
  /**
   * @param {SVGSVGElement} svg
   * @param {() => void} onChange
   */
  constructor(svg, onChange) {
    this.svg = svg;
    this.onChange = onChange;
    /** @type {Point[]} */
    this.corners = [];
    /** @type {?Box} */
    this.box = null;
    /** The index of the corner that is being dragged. */
    this.held = -1;
    svg.addEventListener('pointerdown', (event) => this.press(event));
    svg.addEventListener('pointermove', (event) => this.drag(event));
    svg.addEventListener('lostpointercapture', () => { this.held = -1; });
  }

  /** @param {import('./api.js').Camera} camera */
  update({ box }) {
    this.box = box;
    if (!box) return;
    const [x0, y0, x1, y1] = box;
    this.svg.setAttribute('viewBox', `${x0} ${y0} ${x1 - x0} ${y1 - y0}`);
  }

  /** @param {Point[]} corners */
  setCorners(corners) {
    this.corners = corners;
    find(this.svg, '.outline', Element).setAttribute('points', corners.join(' '));
    // A line of no length stays a round dot, however the view box is stretched.
    find(this.svg, '.corners', Element).replaceChildren(...corners.map((corner) => {
      const dot = document.createElementNS(this.svg.namespaceURI, 'polyline');
      dot.setAttribute('points', `${corner} ${corner}`);
      return dot;
    }));
    this.onChange();
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (!this.box || !event.isPrimary || event.button !== 0) return;
    this.svg.setPointerCapture(event.pointerId);
    const toScreen = /** @type {DOMMatrix} */ (this.svg.getScreenCTM());
    this.held = this.corners.findIndex(([x, y]) => {
      const corner = new DOMPoint(x, y).matrixTransform(toScreen);
      return Math.hypot(corner.x - event.clientX, corner.y - event.clientY) <= reachOf(event);
    });
    if (this.held >= 0) return;
    this.held = this.corners.length;
    this.drag(event);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.box || !event.isPrimary || this.held < 0) return;
    const [x0, y0, x1, y1] = this.box;
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const corners = [...this.corners];
    corners[this.held] = [
      between(x0, x1, shareOf(event.clientX - left, width, reachOf(event))),
      between(y0, y1, shareOf(event.clientY - top, height, reachOf(event))),
    ];
    this.setCorners(corners);
  }
}

/** @param {PointerEvent} event */
function reachOf({ pointerType }) {
  return pointerType === 'touch' ? REACH_PX.touch : REACH_PX.mouse;
}

/**
 * Snaps to either end, so that a redaction leaves no sliver at the picture's edge.
 * @param {number} offset
 * @param {number} length
 * @param {number} reach
 */
function shareOf(offset, length, reach) {
  if (offset < reach / 2) return 0;
  return offset > length - reach / 2 ? 1 : offset / length;
}

/**
 * Four decimals are finer than the pixels of any source.
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
function between(from, to, share) {
  return Number((from + (to - from) * share).toFixed(4));
}

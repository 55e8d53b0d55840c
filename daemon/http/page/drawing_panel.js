import { enableCopying, find, setTexts } from './dom.js';
import { redactionSnippet, zoneSnippet } from './polygon_yaml.js';
import { Sketch } from './sketch.js';

/** The controls around a sketch, and the YAML for it. Nothing is sent to the daemon. */
export class DrawingPanel {
  /** @param {HTMLElement} viewer */
  constructor(viewer) {
    this.panel = find(viewer, '.drawing', HTMLElement);
    this.toggle = find(viewer, '.draw', HTMLButtonElement);
    this.zoneName = find(viewer, '.zone-name', HTMLInputElement);
    this.result = find(this.panel, '.copyable', HTMLElement);
    this.hasMask = false;
    const sketch = new Sketch(find(viewer, '.sketch', SVGSVGElement), () => this.showSnippet());
    this.sketch = sketch;

    this.toggle.addEventListener('click', () => this.setOpen(this.panel.hidden));
    this.panel.addEventListener('input', () => this.showSnippet());
    find(viewer, '.undo', Element)
      .addEventListener('click', () => sketch.setCorners(sketch.corners.slice(0, -1)));
    find(viewer, '.clear', Element).addEventListener('click', () => sketch.setCorners([]));
    enableCopying(this.result);
  }

  /** @param {import('./api.js').Camera} camera */
  update(camera) {
    this.hasMask = camera.views.includes('mask');
    this.toggle.disabled = !camera.box;
    this.sketch.update(camera);
    this.showSnippet();
  }

  /** @param {boolean} open */
  setOpen(open) {
    this.panel.hidden = !open;
    this.toggle.setAttribute('aria-pressed', String(open));
    this.sketch.svg.classList.toggle('active', open);
  }

  showSnippet() {
    const isZone = find(this.panel, '.kinds :checked', HTMLInputElement).value === 'zone';
    const { corners } = this.sketch;
    const { advice, yaml = '' } = isZone
      ? zoneSnippet(corners, this.zoneName.value.trim(), this.hasMask)
      : redactionSnippet(corners);
    this.zoneName.hidden = !isZone;
    this.result.hidden = !yaml;
    setTexts(this.panel, { '.advice': advice, '.yaml': yaml });
  }
}

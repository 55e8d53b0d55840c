import { enableCopying, find, setTexts } from './dom.js';
import { ignoreSnippet, redactionSnippet, zoneSnippet } from './polygon_yaml.js';
import { Sketch } from './sketch.js';

/** The controls around a sketch, and the YAML for it. Nothing is sent to the daemon. */
export class DrawingPanel {
  /** @param {HTMLElement} view */
  constructor(view) {
    this.panel = find(view, '.drawing', HTMLElement);
    this.toggle = find(view, '.draw', HTMLButtonElement);
    this.zoneName = find(view, '.zone-name', HTMLInputElement);
    this.result = find(this.panel, '.copyable', HTMLElement);
    this.hasMask = false;
    const sketch = new Sketch(find(view, '.sketch', SVGSVGElement), () => this.showSnippet());
    this.sketch = sketch;

    this.toggle.addEventListener('click', () => this.setOpen(this.panel.hidden));
    this.panel.addEventListener('input', () => this.showSnippet());
    find(view, '.undo', Element)
      .addEventListener('click', () => sketch.setCorners(sketch.corners.slice(0, -1)));
    find(view, '.clear', Element).addEventListener('click', () => sketch.setCorners([]));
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
    const kind = find(this.panel, '.kinds :checked', HTMLInputElement).value;
    const { corners } = this.sketch;
    let snippet = redactionSnippet(corners);
    if (kind === 'zone') snippet = zoneSnippet(corners, this.zoneName.value.trim(), this.hasMask);
    if (kind === 'ignore') snippet = ignoreSnippet(corners, this.hasMask);
    const { advice, yaml = '' } = snippet;
    this.zoneName.hidden = kind !== 'zone';
    this.result.hidden = !yaml;
    setTexts(this.panel, { '.advice': advice, '.yaml': yaml });
  }
}

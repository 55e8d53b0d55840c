import { enableCopying, find, instantiate, setRows, setTexts } from './dom.js';
import { DrawingPanel } from './drawing_panel.js';
import { followEvents } from './event_list.js';
import { formatDuration, formatRate, joined } from './format.js';
import { LivePicture } from './live_picture.js';

/** @typedef {import('./api.js').Camera} Camera */

/** All about one camera. */
export class CameraView {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.element = instantiate('camera');
    const viewer = find(this.element, '.viewer', HTMLElement);
    this.picture = new LivePicture(viewer, name);
    this.drawing = new DrawingPanel(viewer);
    setTexts(this.element, { h1: name });
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    this.picture.run(signal);
    followEvents(find(this.element, '.events', Element), this.name, signal);
  }

  /** @param {Camera[]} cameras */
  update(cameras) {
    const camera = cameras.find(({ name }) => name === this.name);
    this.picture.update(camera);
    this.element.dataset.state = camera ? camera.state : 'unknown';
    setTexts(this.element, { '.state': this.element.dataset.state });
    find(this.element, 'aside', HTMLElement).hidden = !camera;
    if (!camera) return;
    this.drawing.update(camera);
    showFacts(find(this.element, '.facts', Element), camera);
    showStageTimes(find(this.element, '.stages', Element), camera.stage_times);
    setRows(find(this.element, '.outputs', Element), camera.outputs, makeOutputRow, showOutput);
  }
}

/**
 * @param {Element} list
 * @param {Camera} camera
 */
function showFacts(list, camera) {
  setTexts(list, {
    '.fps': formatRate(camera),
    '.latency': formatDuration(camera.latency),
    '.source': joined(camera.codec, camera.width !== null && `${camera.width}×${camera.height}`),
    '.device': joined(camera.device, camera.decoder && `${camera.decoder} decoder`),
    '.error': camera.last_error,
  });
}

/**
 * @param {Element} list
 * @param {import('./api.js').StageTime[]} stages
 */
function showStageTimes(list, stages) {
  const longest = Math.max(...stages.map(({ seconds }) => seconds), Number.MIN_VALUE);
  setRows(list, stages, () => instantiate('stage'), (row, { name, seconds }) => {
    setTexts(row, { '.label': name, '.time': formatDuration(seconds) });
    row.style.setProperty('--share', String(seconds / longest));
  });
}

function makeOutputRow() {
  const row = instantiate('output');
  enableCopying(find(row, '.copyable', Element));
  return row;
}

/**
 * @param {HTMLElement} row
 * @param {import('./api.js').Output} output
 */
function showOutput(row, { name, url, encoder, viewers, error }) {
  setTexts(row, {
    '.label': name,
    '.details': joined(encoder, url && `${viewers} watching`),
    'code': url,
    '.error': error,
  });
  find(row, '.copyable', HTMLElement).hidden = !url;
}

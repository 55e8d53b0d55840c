import { listCameras, urlOfPath } from './api.js';
import { showBadges } from './badges.js';
import { enableCopying, find, instantiate, setRows, setTexts } from './dom.js';
import { DrawingPanel } from './drawing_panel.js';
import { EventList } from './event_list.js';
import { formatDuration, formatRate, joined } from './format.js';
import { LivePicture } from './live_picture.js';
import { repeat } from './repeat.js';
import { ZoneDisplay } from './zone_display.js';

/** @typedef {import('./api.js').Camera} Camera */

/** All about one camera. */
export class CameraView {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.element = instantiate('camera');
    const viewer = find(this.element, '.viewer', HTMLElement);
    this.picture = new LivePicture(viewer, name);
    this.drawing = new DrawingPanel(this.element);
    this.zones = new ZoneDisplay(this.element);
    this.events = new EventList(this.element, name);
    setTexts(this.element, { h1: name });
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    this.picture.run(signal);
    this.events.run(signal);
    // Levels are polled more often than the whole list, whose own polling reports any failure.
    repeat(async () => {
      const [camera] = await listCameras(this.name);
      if (!camera) return;
      const shown = this.picture.asShown(camera);
      this.zones.update(shown);
      this.drawing.update(shown);
    }, { pause: 250, signal, onError: () => {} });
  }

  /**
   * @param {Camera[]} cameras
   * @param {import('./api.js').EventSink[]} sinks
   */
  update(cameras, sinks) {
    const camera = cameras.find(({ name }) => name === this.name);
    this.picture.update(camera);
    this.element.dataset.state = camera ? camera.state : 'unknown';
    setTexts(this.element, { '.state': this.element.dataset.state });
    find(this.element, 'aside', HTMLElement).hidden = !camera;
    if (!camera) return;
    showBadges(this.element, camera, sinks);
    this.events.update(camera);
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
function showOutput(row, { name, kind, active, url, encoder, viewers, error }) {
  setTexts(row, {
    '.label': name,
    '.details': joined(encoder, kind === 'rtsp' && `${viewers} watching`,
      kind === 'record' && !error && (active ? 'recording' : 'idle')),
    'code': url && url.startsWith('/') ? urlOfPath(url).href : url,
    '.error': error,
  });
  find(row, '.copyable', HTMLElement).hidden = !url;
}

import { openStream } from './api.js';
import { find, paint, setTexts } from './dom.js';
import { messageOf, whyNoPicture } from './format.js';
import { picturesOf } from './mjpeg.js';
import { repeat } from './repeat.js';

/** A camera's stream, and the choice between picture and mask. */
export class LivePicture {
  /**
   * @param {HTMLElement} viewer
   * @param {string} camera
   */
  constructor(viewer, camera) {
    this.viewer = viewer;
    this.camera = camera;
    this.frame = find(viewer, '.frame', HTMLElement);
    this.canvas = find(viewer, 'canvas', HTMLCanvasElement);
    this.views = find(viewer, '.views', HTMLFormElement);
    this.cameraProblem = '';
    this.streamProblem = '';
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    let stream = this.start();
    this.views.addEventListener('change', () => {
      stream.abort();
      stream = this.start();
    }, { signal });
    signal.addEventListener('abort', () => stream.abort());
  }

  /** @param {import('./api.js').Camera} [camera] None if the daemon does not have it. */
  update(camera) {
    this.cameraProblem = camera ? whyNoPicture(camera) : 'There is no such camera';
    this.showProblem();
    this.views.hidden = !camera || !camera.views.includes('mask');
    if (this.views.hidden && this.view() === 'mask') {
      this.views.reset();
      this.views.dispatchEvent(new Event('change'));
    }
  }

  view() {
    return find(this.views, ':checked', HTMLInputElement).value;
  }

  start() {
    const stream = new AbortController();
    const { signal } = stream;
    const onError = (/** @type {unknown} */ error) => this.setStreamProblem(messageOf(error));
    this.setStreamProblem('Waiting for a picture…');
    repeat(() => this.play(signal), { pause: 1000, signal, onError });
    return stream;
  }

  /** @param {AbortSignal} signal */
  async play(signal) {
    for await (const jpeg of picturesOf(await openStream(this.camera, this.view(), signal))) {
      await paint(this.canvas, jpeg);
      signal.throwIfAborted();
      this.frame.style.setProperty('--ratio', String(this.canvas.width / this.canvas.height));
      this.setStreamProblem('');
    }
    this.setStreamProblem('The stream has ended');
  }

  /** @param {string} problem */
  setStreamProblem(problem) {
    this.streamProblem = problem;
    this.showProblem();
  }

  showProblem() {
    setTexts(this.viewer, { '.veil': this.cameraProblem || this.streamProblem });
  }
}

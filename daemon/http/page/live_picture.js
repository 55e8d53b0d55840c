import { listCameras, openStream } from './api.js';
import { find, paint, setOptions, setTexts } from './dom.js';
import { messageOf, whyNoPicture } from './format.js';
import { picturesOf } from './mjpeg.js';
import { repeat } from './repeat.js';

/** A camera's stream, and the choice between its picture, its mask and its outputs. */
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
    this.output = find(viewer, '.output-choice', HTMLSelectElement);
    this.warning = find(viewer, '.unredacted', HTMLElement);
    this.cameraProblem = '';
    this.streamProblem = '';

    const fullScreen = find(viewer, '.full-screen', HTMLButtonElement);
    fullScreen.hidden = !document.fullscreenEnabled;
    fullScreen.addEventListener('click',
      () => find(viewer, '.screen', Element).requestFullscreen());
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    let stream = this.start();
    this.viewer.addEventListener('change', ({ target }) => {
      // Choosing either undoes the other.
      if (target !== this.output) this.output.value = '';
      else if (!this.output.value) this.views.reset();
      else for (const radio of this.views.querySelectorAll('input')) radio.checked = false;
      stream.abort();
      stream = this.start();
    }, { signal });
    signal.addEventListener('abort', () => stream.abort());
  }

  /** @param {import('./api.js').Camera} [camera] None if the daemon does not have it. */
  update(camera) {
    this.cameraProblem = camera ? whyNoPicture(camera) : 'There is no such camera';
    this.showProblem();
    const outputs = camera ? camera.outputs : [];
    const { view, output } = this.choice();
    const hasMask = Boolean(camera && camera.views.includes('mask'));
    this.views.hidden = !hasMask;
    this.output.hidden = outputs.length === 0;
    setOptions(this.output, 'An output…', outputs);
    if (output ? this.output.value !== output : view === 'mask' && !hasMask) {
      this.views.reset();
      this.viewer.dispatchEvent(new Event('change'));
    }
  }

  /**
   * The camera, with the `box` of the chosen picture.
   * @param {import('./api.js').Camera} camera
   * @returns {import('./api.js').Camera}
   */
  asShown(camera) {
    const output = camera.outputs.find(({ name }) => name === this.output.value);
    return output ? { ...camera, box: output.box } : camera;
  }

  /** @returns {Record<string, string>} */
  choice() {
    if (this.output.value) return { output: this.output.value };
    return { view: find(this.views, ':checked', HTMLInputElement).value };
  }

  start() {
    const stream = new AbortController();
    const { signal } = stream;
    const onError = (/** @type {unknown} */ error) => this.setStreamProblem(messageOf(error));
    // An unredacted picture must not linger while the next choice is awaited.
    this.canvas.width = 0;
    this.warning.hidden = true;
    this.setStreamProblem('Waiting for a picture…');
    repeat(() => this.play(signal), { pause: 1000, signal, onError });
    return stream;
  }

  /** @param {AbortSignal} signal */
  async play(signal) {
    const { output } = this.choice();
    // A reload may have made that output unredacted. Then nobody has asked to see it.
    const [camera] = output ? await listCameras(this.camera) : [];
    if (camera && !signal.aborted) this.update(camera);
    signal.throwIfAborted();
    const unredacted = camera
      && camera.outputs.some((one) => one.name === output && one.unredacted);
    for await (const jpeg of picturesOf(await openStream(this.camera, this.choice(), signal))) {
      await paint(this.canvas, jpeg);
      signal.throwIfAborted();
      this.frame.style.setProperty('--ratio', String(this.canvas.width / this.canvas.height));
      this.warning.hidden = !unredacted;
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

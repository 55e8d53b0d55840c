import { clipPath, fetchBlob, urlOfPath } from './api.js';
import { find, setOptions, setTexts } from './dom.js';
import { formatTime, joined, messageOf } from './format.js';

/** A clip is fetched whole, since only then can one seek in it. A longer one plays as it comes. */
const MAX_FETCHED_MS = 10 * 60 * 1000;

/** A dialog that plays a clip, or shows a motion's picture if there is none. */
export class Player {
  /** @param {HTMLDialogElement} dialog */
  constructor(dialog) {
    this.dialog = dialog;
    this.video = find(dialog, 'video', HTMLVideoElement);
    this.picture = find(dialog, 'img', HTMLImageElement);
    this.download = find(dialog, '.download', HTMLAnchorElement);
    this.choice = find(dialog, '.recording-choice', HTMLSelectElement);
    /** @type {import('./api.js').Output[]} */
    this.recordings = [];
    /** @type {{snapshot?: string, clip: string}} */
    this.shown = { clip: '' };
    this.loading = new AbortController();

    this.choice.addEventListener('change', () => this.load());
    find(dialog, '.close', Element).addEventListener('click', () => dialog.close());
    dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
    dialog.addEventListener('close', () => this.unload());
    this.video.addEventListener('error', () =>
      this.say('This browser cannot play the recording. Download it instead.'));
  }

  /** @param {import('./api.js').Output[]} recordings The camera's. */
  setRecordings(recordings) {
    this.recordings = recordings;
    this.choice.hidden = recordings.length < 2 && !recordings.some(({ unredacted }) => unredacted);
    setOptions(this.choice, 'A recording…', recordings);
  }

  /**
   * Plays the minute that starts at `time`, with half a minute on either side.
   * @param {string} camera
   * @param {Date} time
   */
  showTime(camera, time) {
    const shifted = (/** @type {number} */ seconds) => new Date(time.getTime() + 1000 * seconds);
    const clip = clipPath(camera, shifted(-30), shifted(90));
    this.show({ title: joined(camera, `around ${formatTime(time)}`), clip });
  }

  /** @param {{title: string, snapshot?: string, clip: string}} what */
  show({ title, ...shown }) {
    setTexts(this.dialog, { h2: title });
    this.shown = shown;
    this.choice.value = '';
    this.dialog.showModal();
    this.load();
  }

  async load() {
    const { snapshot, clip } = this.shown;
    const output = this.choice.value;
    const mayPlay = output || this.recordings.some(({ unredacted }) => !unredacted);
    const playing = mayPlay && (output ? `${clip}&output=${output}` : clip);
    this.unload();
    this.video.hidden = true;
    this.picture.hidden = !snapshot;
    if (snapshot) this.picture.src = urlOfPath(snapshot).href;
    this.download.hidden = !playing && !snapshot;
    this.download.href = urlOfPath(playing || snapshot || '').href;
    if (!playing) {
      this.say(this.recordings.length > 0
        ? 'An unredacted recording plays only if you choose it above.'
        : 'This camera has no record output, and so no clips.');
      return;
    }

    this.say('Loading the clip…');
    this.loading = new AbortController();
    const { signal } = this.loading;
    try {
      this.video.src = await sourceOf(urlOfPath(playing), signal);
      this.video.hidden = false;
      this.picture.hidden = true;
      this.say('');
    } catch (error) {
      if (signal.aborted) return;
      this.say(`No clip: ${messageOf(error)}`);
      this.download.hidden = true;
    }
  }

  /** @param {string} message */
  say(message) {
    setTexts(this.dialog, { '.message': message });
  }

  unload() {
    this.loading.abort();
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute('src');
    this.video.load();
  }
}

/**
 * @param {URL} clip
 * @param {AbortSignal} signal
 */
async function sourceOf(clip, signal) {
  const [from, to] = ['from', 'to'].map((name) => Date.parse(clip.searchParams.get(name) || ''));
  if (to - from > MAX_FETCHED_MS) return clip.href;
  return URL.createObjectURL(await fetchBlob(clip, signal));
}

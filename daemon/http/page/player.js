import { clipPath, fetchBlob, urlOfPath } from './api.js';
import { find, setTexts } from './dom.js';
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
    this.loading = new AbortController();

    find(dialog, '.close', Element).addEventListener('click', () => dialog.close());
    dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
    dialog.addEventListener('close', () => this.unload());
    this.video.addEventListener('error', () =>
      this.say('This browser cannot play the recording. Download it instead.'));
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

  /** @param {{title: string, snapshot?: string, clip?: string}} what */
  async show({ title, snapshot, clip }) {
    setTexts(this.dialog, { h2: title });
    this.video.hidden = true;
    this.picture.hidden = !snapshot;
    if (snapshot) this.picture.src = urlOfPath(snapshot).href;
    this.download.hidden = false;
    this.download.href = urlOfPath(clip || snapshot || '').href;
    this.say(clip ? 'Loading the clip…' : '');
    this.dialog.showModal();
    if (!clip) return;

    this.loading = new AbortController();
    const { signal } = this.loading;
    try {
      this.video.src = await sourceOf(urlOfPath(clip), signal);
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

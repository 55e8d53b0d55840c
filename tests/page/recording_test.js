import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { Browser } from './browser.js';
import { Daemon, SQUARE } from './daemon.js';
import { waitUntil } from './wait.js';

/** In the page: plays an MP4 to its end, and reports on its last picture. */
async function play(base64, square) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const video = Object.assign(document.createElement('video'), { muted: true });
  video.src = URL.createObjectURL(new Blob([bytes], { type: 'video/mp4' }));
  await new Promise((resolve, reject) => {
    video.addEventListener('ended', resolve);
    video.addEventListener('error', () => reject(new Error(video.error.message)));
    video.play().catch(reject);
  });
  const { videoWidth: width, videoHeight: height } = video;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(video, 0, 0);
  const level = (x, y) => context.getImageData(x * width, y * height, 1, 1).data[1];
  const inside = level((square.x0 + square.x1) / 2, (square.y0 + square.y1) / 2);
  return { width, height, inside, outside: level(0.1, 0.9) };
}

describe('a recording in the browser', () => {
  let browser, daemon;
  const outputs = { builtin: 'encoder: builtin', source: 'view: source' };
  before(async () => {
    const list = Object.entries(outputs)
      .map(([name, settings]) => `record: {name: ${name}, dir: ${name}, segment: 2s, ${settings}}`);
    daemon = await Daemon.start(
      `cameras: {lobby: {source: square.mp4, loop: true, outputs: [${list.join(', ')}]}}`);
    browser = await Browser.start();
  });
  after(async () => {
    await browser.stop();
    await daemon.stop();
  });

  for (const name of Object.keys(outputs)) {
    it(`plays with ${outputs[name]}`, async () => {
      const folder = join(daemon.folder, name);
      const [finished] = await waitUntil(() => {
        const files = readdirSync(daemon.folder).includes(name) ? readdirSync(folder) : [];
        const recordings = files.filter((file) => file.endsWith('.mp4')).sort();
        return recordings.length > 1 && recordings;
      });
      const base64 = readFileSync(join(folder, finished)).toString('base64');
      const { width, height, inside, outside } = await browser.run(play, base64, SQUARE);
      assert.deepEqual([width, height], [320, 240]);
      assert.ok(inside > 245 && Math.abs(outside - 0x30) < 5, `levels ${inside} and ${outside}`);
    });
  }
});

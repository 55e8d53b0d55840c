import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';

import { Browser, DESKTOP, PHONE } from './browser.js';
import { Daemon } from './daemon.js';
import { waitUntil } from './wait.js';

const NAMES = Array.from({ length: 128 }, (_, i) => `camera-${i}`);
const CONFIG = `
defaults: {loop: true, stall_timeout: 60s}
cameras:
${NAMES.map((name, i) => `  ${name}: {source: ${i === 3 ? 'missing' : 'tiny'}.mp4}`).join('\n')}
`;

/** In the page: the cameras whose tiles are on the screen, and how many are up but blank. */
function onScreen() {
  const tiles = [...document.querySelectorAll('.tile:not([hidden])')].filter((tile) => {
    const { top, bottom } = tile.getBoundingClientRect();
    return bottom >= 0 && top <= innerHeight;
  });
  return {
    names: tiles.map((tile) => tile.querySelector('.name').textContent),
    blank: tiles.filter((tile) => tile.matches('[data-state=up]:not(:has([width="64"]))')).length,
  };
}

describe('a grid of 128 cameras', () => {
  let browser, daemon;
  const requested = [];
  before(async () => {
    daemon = await Daemon.start(CONFIG);
    browser = await Browser.start();
    browser.on('Network.requestWillBeSent', ({ request }) => requested.push(request.url));
  });
  after(() => Promise.all([browser.stop(), daemon.stop()]));

  const polled = () => requested.flatMap((url) => url.match(/camera-\d+/) || []);
  const fillsScreen = () => waitUntil(async () => (await browser.run(onScreen)).blank === 0);

  it('polls the tiles on the screen, and no others', async () => {
    await browser.emulate(PHONE, 'light');
    await browser.open(daemon.url);
    await browser.shows('#summary', /127 of 128 up/);
    await fillsScreen();
    await waitUntil(() => polled().filter((name) => name === 'camera-0').length >= 2);
    await browser.screenshot('phone-grid');
    // Tiles grow a little as their figures come, which pushes some off the screen.
    assert.deepEqual(polled().filter((name) => NAMES.indexOf(name) >= 16), []);
    assert(!polled().includes('camera-3'));

    await browser.run(() => scrollTo(0, document.body.scrollHeight));
    assert((await browser.run(onScreen)).names.includes('camera-127'));
    await fillsScreen();
    assert(!polled().includes('camera-64'));
  });

  it('leaves the browser connections for other requests', async () => {
    await browser.run(() => {
      performance.clearResourceTimings();
      performance.setResourceTimingBufferSize(10000);
    });
    await browser.emulate(DESKTOP, 'dark');
    await browser.run(() => scrollTo(0, 0));
    await fillsScreen();
    await browser.screenshot('desktop-grid');
    const mostAtOnce = await browser.run(() => {
      const all = performance.getEntriesByType('resource').filter(({ name }) => /\.jpg/.test(name));
      const openAt = (time) => all.filter((one) => one.startTime <= time && time < one.responseEnd);
      return Math.max(...all.map(({ startTime }) => openAt(startTime).length));
    });
    assert.equal(mostAtOnce, 4);
  });

  it('filters by name and by state', async () => {
    for (const [text, names] of [['down', ['camera-3']], ['RA-77', ['camera-77']]]) {
      await browser.run(() => document.querySelector('.filter').select());
      await browser.send('Input.insertText', { text });
      assert.deepEqual((await browser.run(onScreen)).names, names);
    }
  });

  it('has fetched nothing from elsewhere, and broken no rule', () => {
    assert.deepEqual(requested.filter((url) => !url.startsWith(`${daemon.url}/`)), []);
    assert.deepEqual(browser.faults, []);
  });
});

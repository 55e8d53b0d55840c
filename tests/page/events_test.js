import assert from 'node:assert/strict';
import { after, afterEach, before, describe, it } from 'node:test';

import { Browser, PHONE } from './browser.js';
import { Daemon } from './daemon.js';
import { waitUntil } from './wait.js';

const config = (more = '') => `
state_dir: none
events: {file: events.jsonl, snapshots: {dir: pictures}${more}}
defaults: {source: visit.mp4, loop: true, stall_timeout: 60s}
cameras:
  lobby:
    stages:
      - graphcut: {model: threshold, level: 128}
      - redact: {foreground: false, polygons: [[[0, 0], [0.1, 0], [0, 0.1]]]}
    zones:
      window: {polygon: [[0.1, 0.1], [0.4, 0.1], [0.4, 0.9], [0.1, 0.9]]}
      door: {polygon: [[0.5, 0.1], [0.9, 0.1], [0.9, 0.9], [0.5, 0.9]], min_area: 0.02}
    outputs:
      - record: {dir: clips}
      - rtsp: {name: outline, view: mask}
      - rtsp: {name: right, path: right, stages: [crop: {box: [0.5, 0, 1, 1]}]}
  attic:
    outputs: [record: {dir: tiny.mp4/clips}]
`;

/** In the page: the level of the live picture's corner, which is grey in the picture. */
function cornerLevel() {
  const canvas = document.querySelector('.frame canvas');
  const { data } = canvas.getContext('2d').getImageData(5, canvas.height - 5, 1, 1);
  return data[3] > 0 ? data[0] : null;
}

describe('finding out what happened', () => {
  let browser, daemon;
  before(async () => {
    daemon = await Daemon.start(config());
    browser = await Browser.start();
  });
  afterEach(() => assert.deepEqual(browser.faults.splice(0), []));
  after(() => Promise.all([browser.stop(), daemon.stop()]));

  const choose = (selector, value) => browser.run((query, chosen) => {
    const field = document.querySelector(query);
    field.value = chosen;
    field.dispatchEvent(new Event('change', { bubbles: true }));
  }, selector, value);
  const goToNow = async () =>
    choose('.event-time', await browser.waitFor(() => document.querySelector('.event-time').value));
  const playsAClip = () => browser.waitFor(() => {
    const video = document.querySelector('.player[open] video');
    return video.videoWidth === 320 && video.seekable.end(0) > 3;
  });

  it('tiles show motion, recording, redaction and a failing output', async () => {
    await browser.open(daemon.url);
    await browser.shows('.tile.motion .badges', /^motion\s+recording\s+redacted$/);
    await browser.shows('.tile.failing', /record failing\s+attic[^]*record: cannot create/);
    await browser.shows('#summary', /2 of 2 up · 1\sfailing/);
    await browser.screenshot('desktop-badges');
  });

  it('zones light up, and a motion is one row that has its picture and plays', async () => {
    await browser.open(`${daemon.url}/#/cameras/lobby`);
    await browser.shows('.zone-shape.motion .tag', /^door 19\.\d%/);
    await browser.shows('.levels', /window\s+0\.0%\s+≥ 0\.2%\s+door[^]*≥ 2\.0%/);
    await browser.shows('.playable', /motion for [34] s\s+door · 19\.\d%/);
    await browser.waitFor(() => document.querySelector('.playable img').naturalWidth === 320);
    await browser.screenshot('desktop-events');
    await browser.click('.playable');
    await playsAClip();
    await browser.click('.player .close');

    await browser.waitFor(() => {
      const unfinished = document.querySelector('.unfinished');
      if (unfinished) unfinished.click();
      return Boolean(unfinished);
    });
    await browser.waitFor(() => document.querySelector('.player[open] video').videoWidth === 320);
    await browser.click('.player .close');

    await choose('.event-zone', 'window');
    await browser.waitFor(() => document.querySelector('.events').children.length === 0);
  });

  it("shows an output's picture, and fills the screen", async () => {
    await browser.waitFor(`() => (${cornerLevel})() > 20`);
    await choose('.output-choice', 'outline');
    await browser.waitFor(`() => (${cornerLevel})() === 0`);
    await choose('.output-choice', 'right');
    await browser.waitFor(() => document.querySelector('.frame canvas').width === 160
      && document.querySelector('.zone-shape svg').getAttribute('viewBox') === '0.5 0 0.5 1');
    assert.match(await browser.text('.zone-layer'), /^door \S+$/);
    await browser.click('.full-screen');
    await browser.waitFor(() => document.fullscreenElement
      && document.querySelector('.frame').clientHeight === innerHeight);
  });

  it('on a phone, events come before timings, and a chosen time can be played', async () => {
    await browser.emulate(PHONE, 'dark');
    await browser.open(`${daemon.url}/#/cameras/lobby`);
    await browser.shows('.stages', /graphcut/);
    const [events, stages] = await browser.run(() => ['.events', '.stages']
      .map((query) => document.querySelector(query).getBoundingClientRect().top));
    assert(events < stages && events < PHONE.height);
    assert.equal(await browser.run(() => document.documentElement.scrollWidth), PHONE.width);

    await goToNow();
    await browser.shows('.nearest', /motion|camera up/);
    await browser.screenshot('phone-events');
    await browser.click('.play-time');
    await playsAClip();
  });

  it('shows an unredacted picture only when it is chosen as such', async () => {
    const shop = (stages, more) => `${config()}
  shop:
    stages: ${stages}
    outputs: [record: {name: raw, dir: raw, view: source${more}}]
auth: {user: me, password: secret}`;
    const reload = (yaml) => {
      daemon.writeCheckedConfig(yaml);
      daemon.process.kill('SIGHUP');
    };
    reload(shop('[]', ''));
    await waitUntil(async () => (await fetch(daemon.url)).status === 401);
    await browser.open(`${daemon.url.replace('//', '//me:secret@')}/#/cameras/shop`);
    await browser.shows('.output-choice', /raw/);
    await choose('.output-choice', 'raw');
    await browser.waitFor(`() => (${cornerLevel})() > 20`);

    const everything = '[[[0, 0], [1, 0], [1, 1], [0, 1]]]';
    reload(shop(`[redact: {foreground: false, style: fill, polygons: ${everything}}]`,
      ', unredacted: true'));
    await browser.shows('.output-choice', /raw \(unredacted\)/);
    await browser.waitFor(`() => (${cornerLevel})() === 0`);
    assert.equal(await browser.text('.unredacted'), '');
    await choose('.output-choice', 'raw');
    await browser.waitFor(`() => (${cornerLevel})() > 20`);
    await browser.shows('.unredacted', /unredacted/);

    await goToNow();
    await browser.click('.play-time');
    await browser.shows('.player .message', /only if you choose it/);
    await choose('.recording-choice', 'raw');
    await browser.waitFor(() => document.querySelector('.player video').videoWidth === 320);
  });

  it('says when the broker fails', async () => {
    daemon.writeConfig(config(', mqtt: {url: "mqtt://127.0.0.1:1"}'));
    await browser.open(daemon.url);
    await browser.click('#reload');
    await browser.shows('#sinks', /^MQTT failing: cannot reach/);
    await browser.shows('.tile .badges', /MQTT failing/);
  });
});

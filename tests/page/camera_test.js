import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { after, afterEach, before, describe, it } from 'node:test';

import { Browser, DESKTOP, PHONE } from './browser.js';
import { Daemon, SQUARE } from './daemon.js';
import { waitUntil } from './wait.js';

const MARKUP = '<img src=x onerror=document.title=1><b>bold';

const config = ({ stage = '', zone = 'all: {}', more = '' } = {}) => `
cameras:
  lobby:
    source: square.mp4
    loop: true
    stages:
      - scale: {width: 300, height: 180}
      - crop: {box: [0.31, 0.1, 0.95, 0.8]}
      - scale: {width: 400}
      - graphcut: {model: threshold, level: 128}
      ${stage}
    zones:
      ${zone}
    outputs: [rtsp]
${more}`;

/** In the page: the darkest level of a canvas, and the box around its bright pixels, if any. */
function survey(selector) {
  const canvas = document.querySelector(selector);
  const { width, height } = canvas;
  const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
  const box = { x0: 1, y0: 1, x1: 0, y1: 0 };
  let darkest = 255;
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i + 3] === 0) return null;
    darkest = Math.min(darkest, data[4 * i]);
    if (data[4 * i] < 150) continue;
    const [x, y] = [i % width, Math.floor(i / width)];
    box.x0 = Math.min(box.x0, x / width);
    box.y0 = Math.min(box.y0, y / height);
    box.x1 = Math.max(box.x1, (x + 1) / width);
    box.y1 = Math.max(box.y1, (y + 1) / height);
  }
  return { darkest, bright: box.x1 > 0 ? box : null };
}

/** In the page: spoils each text of the camera list that a camera or a config could set. */
function spoilCameraList(markup) {
  const spoil = (key, value) => {
    if (key === 'state' || value === 'lobby') return value;
    return typeof value === 'string' || (value === null && /error/.test(key)) ? markup : value;
  };
  Response.prototype.json = async function () {
    if (!this.url.includes('/cameras')) return JSON.parse(await this.text());
    const [lobby] = JSON.parse(await this.text(), spoil);
    return [lobby, { ...lobby, name: markup }];
  };
}

const cornersOf = ({ x0, y0, x1, y1 }) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];

function assertNear(yaml, corners) {
  const numbers = yaml.slice(yaml.indexOf('[')).match(/[\d.]+/g).map(Number);
  assert.equal(numbers.length, 2 * corners.length, yaml);
  corners.flat().forEach((value, i) => assert(Math.abs(numbers[i] - value) < 0.01, yaml));
}

describe("a camera's view", () => {
  let browser, daemon;
  before(async () => {
    daemon = await Daemon.start(config());
    browser = await Browser.start();
  });
  afterEach(() => assert.deepEqual(browser.faults.splice(0), []));
  after(() => Promise.all([browser.stop(), daemon.stop()]));

  async function reload() {
    await browser.click('#reload');
    await browser.shows('#reloaded', /^Reloaded/);
  }

  /** Opens the drawing tools, and returns the square's corners on the screen. */
  async function startDrawing(device, colors) {
    await browser.emulate(device, colors);
    await browser.open(`${daemon.url}/#/cameras/lobby`);
    const { bright } = await browser.waitFor(survey, '.frame canvas');
    await browser.shows('.state', /up/);
    await browser.click('.draw');
    await browser.shows('.advice', /three or more corners/);
    const { x, y, width, height } = await browser.locate('.frame canvas');
    return cornersOf(bright).map(([u, v]) => ({ x: x + u * width, y: y + v * height }));
  }

  it('is reached from the grid, and shows picture, mask, stages, events and URL', async () => {
    await browser.open(daemon.url);
    await browser.shows('.tile', /lobby\s+up\s+[\d.]+ fps · [\d.]+ (µs|ms|s)/);
    await browser.click('.tile');
    assert((await browser.waitFor(survey, '.frame canvas')).darkest > 20);
    await browser.shows('.stages', /decode[^]*crop[^]*graphcut\s+[\d.]+ (µs|ms|s)/);
    await browser.shows('.events', /motion started[^]*camera up/);
    await browser.shows('.outputs code', /^rtsp:\/\/127\.0\.0\.1:\d+\/lobby$/);

    await browser.click('[value=mask]');
    await waitUntil(async () => (await browser.run(survey, '.frame canvas')).darkest < 5);
  });

  it('works under a path of a reverse proxy', async (test) => {
    const proxy = createServer(({ url, headers }, response) => {
      if (!url.startsWith('/video/')) return void response.writeHead(404).end();
      const request = get(daemon.url + url.slice('/video'.length), { headers }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      });
      request.on('error', () => response.destroy());
      response.on('close', () => request.destroy());
    });
    test.after(() => {
      proxy.close();
      proxy.closeAllConnections();
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');

    await browser.open(`http://127.0.0.1:${proxy.address().port}/video/#/cameras/lobby`);
    await browser.waitFor(survey, '.frame canvas');
    await browser.shows('.events', /camera up/);
  });

  it('keeps errors and names as text', async () => {
    const assertInert = async () =>
      assert.equal(await browser.run(() => document.querySelectorAll('b, [onerror]').length), 0);
    const fields = {
      '#/': ['.tile .error', '.tile + .tile .name'],
      '#/cameras/lobby': ['.facts .error', '.source', '.stages .label', 'li .error', 'li code'],
    };
    for (const [view, selectors] of Object.entries(fields)) {
      await browser.open(`${daemon.url}/${view}`);
      await browser.run(spoilCameraList, MARKUP);
      for (const selector of selectors) await browser.shows(selector, new RegExp(MARKUP));
      await assertInert();
    }
    await browser.open(`${daemon.url}/#/cameras/${MARKUP}`);
    await browser.shows('.tile', /lobby/);
    daemon.writeConfig(config({ more: `auth: {user: u, password_file: "${MARKUP}"}` }));
    await browser.click('#reload');
    await browser.shows('#reloaded', new RegExp(`^Not reloaded.*${MARKUP}`));
    await assertInert();
  });

  it('turns a polygon drawn with a finger into a zone of the source picture', async () => {
    const [first, ...rest] = await startDrawing(PHONE, 'dark');
    const slip = { x: first.x - 50, y: first.y - 30 };
    for (const corner of [slip, ...rest]) await browser.touch(corner);
    await browser.touch(slip, { x: slip.x + 25, y: slip.y + 25 }, first);
    await browser.click('[value=zone]');
    const zone = await browser.shows('.yaml', /^door:/);
    await browser.screenshot('phone-zone');
    assertNear(zone, cornersOf(SQUARE));
    assert.equal(await browser.run(() => document.documentElement.scrollWidth), PHONE.width);

    daemon.writeCheckedConfig(config({ zone }));
    await reload();
    await browser.shows('.events', /motion started\s+door · (9\d|100)\./);
  });

  it('turns a polygon into an area that the model ignores', async () => {
    daemon.writeConfig(config());
    await reload();
    const outwards = cornersOf({ x0: -4, y0: -4, x1: 4, y1: 4 });
    for (const [i, { x, y }] of (await startDrawing(DESKTOP, 'light')).entries()) {
      await browser.clickAt({ x: x + outwards[i][0], y: y + outwards[i][1] });
    }
    await browser.click('[value=ignore]');
    const ignore = await browser.shows('.yaml', /^ignore:/);
    await browser.shows('.levels .motion .level', /[1-9]/);
    daemon.writeCheckedConfig(config().replace('level: 128', `level: 128, ${ignore}`));
    await reload();
    await browser.shows('.levels .level', /^0\.0%/);
    daemon.writeConfig(config());
    await reload();
  });

  it('turns a polygon drawn with a mouse into a redaction that every preview obeys', async () => {
    const corners = await startDrawing(DESKTOP, 'light');
    const outwards = cornersOf({ x0: -4, y0: -4, x1: 4, y1: 4 });
    await browser.clickAt({ x: corners[0].x - 90, y: corners[0].y });
    await browser.click('.undo');
    for (const [i, { x, y }] of corners.entries()) {
      await browser.clickAt({ x: x + outwards[i][0], y: y + outwards[i][1] });
    }
    const stage = await browser.shows('.yaml', /^- redact:/);
    await browser.screenshot('desktop-redaction');
    assertNear(stage, cornersOf(SQUARE));

    daemon.writeCheckedConfig(config({ stage }));
    daemon.writeConfig(config({ stage: stage.replace('{', '{style: fill, ') }));
    await reload();
    await waitUntil(async () => !(await browser.run(survey, '.frame canvas')).bright);
    await browser.click('[value=mask]');
    await waitUntil(async () => !(await browser.text('.veil')));
    assert.deepEqual(await browser.run(survey, '.frame canvas'), { darkest: 0, bright: null });
    await browser.click('.back');
    assert.equal((await browser.waitFor(survey, '.tile canvas')).bright, null);
  });

  it('says so when the camera is removed, and when the daemon has gone', async () => {
    await browser.open(`${daemon.url}/#/cameras/lobby`);
    await browser.waitFor(survey, '.frame canvas');
    daemon.writeConfig('cameras: {other: {source: tiny.mp4}}');
    await reload();
    await browser.shows('.veil', /no such camera/);
    await daemon.stop();
    await browser.shows('#offline', /No answer/);
  });
});

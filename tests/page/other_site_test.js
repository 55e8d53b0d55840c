import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, describe, it } from 'node:test';

import { Browser } from './browser.js';
import { Daemon } from './daemon.js';

const config = (auth, camera) => `
http: {hosts: [box.test]}
auth: ${auth}
cameras: {${camera}: {source: square.mp4, loop: true}}
`;

/** In the page: which ways to get at a camera's pictures and events work. */
async function waysThatRead(url) {
  const picture = `${url}/api/cameras/lobby/snapshot.jpg`;
  const outcome = (target, success) => new Promise((resolve, reject) => {
    target.addEventListener(success, resolve);
    target.addEventListener('error', reject);
  });
  const events = new EventSource(`${url}/api/events`, { withCredentials: true });
  const ways = {
    events: outcome(events, 'open').finally(() => events.close()),
    fetch: fetch(picture, { credentials: 'include' }).then((reply) => reply.ok || Promise.reject()),
    image: outcome(Object.assign(new Image(), { src: picture }), 'load'),
  };
  const results = await Promise.allSettled(Object.values(ways));
  return Object.keys(ways).filter((_, i) => results[i].status === 'fulfilled');
}

/** In the page: frames the live page, and posts a reload by script and by form. */
async function frameAndReload(url) {
  const add = (tag, properties) =>
    document.body.appendChild(Object.assign(document.createElement(tag), properties));
  const loaded = (frame) => new Promise((resolve) => frame.addEventListener('load', resolve));
  await loaded(add('iframe', { name: 'page', src: `${url}/` }));

  const action = `${url}/api/reload`;
  await fetch(action, { method: 'POST', mode: 'no-cors', credentials: 'include' }).catch(() => {});
  const posted = loaded(add('iframe', { name: 'result' }));
  add('form', { action, method: 'POST', target: 'result' }).submit();
  await posted;
}

describe('another web site in the same browser', () => {
  let browser, site;
  before(async () => {
    browser = await Browser.start();
    site = createServer((_, response) => response.end('<!doctype html><body>Another site'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
  });
  after(async () => {
    await browser.stop();
    site.close();
  });

  async function withDaemon(auth, use) {
    const daemon = await Daemon.start(config(auth, 'lobby'));
    try {
      await use(daemon);
    } finally {
      await daemon.stop();
    }
  }

  // To a plain host name, a browser does not say which site a request comes from.
  for (const host of ['127.0.0.1', 'box.test']) {
    for (const [auth, login] of [['none', ''], ['{user: me, password: sesame}', 'me:sesame@']]) {
      it(`gets nothing from ${login}${host}`, () => withDaemon(auth, async (daemon) => {
        const url = `http://${host}:${daemon.port}`;
        await browser.open(`http://${login}${host}:${daemon.port}/`);
        await browser.shows('.tile', /lobby\s+up/);
        assert.deepEqual(await browser.run(waysThatRead, url), ['events', 'fetch', 'image']);

        daemon.writeConfig(config(auth, 'reloaded'));
        await browser.open(`http://${host}:${site.address().port}/`);
        assert.deepEqual(await browser.run(waysThatRead, url), []);
        await browser.run(frameAndReload, url);
        const { frameTree } = await browser.send('Page.getFrameTree');
        const framed = frameTree.childFrames.find(({ frame }) => frame.name === 'page').frame;
        assert.equal(framed.unreachableUrl, `${url}/`);

        // A link still leads to the page, whose own button still reloads.
        await browser.run((target) => { setTimeout(() => location.assign(target)); }, url);
        await browser.shows('.tile', /lobby/);
        await browser.click('#reload');
        await browser.shows('.tile', /reloaded/);
      }));
    }
  }

  it('gets nothing by pointing its name at us', () => withDaemon('none', async (daemon) => {
    await browser.open(`http://elsewhere.test:${daemon.port}/api/cameras/lobby/snapshot.jpg`);
    await browser.shows('body', /unknown host name/);
  }));
});

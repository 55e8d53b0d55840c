import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, describe, it } from 'node:test';

import { Browser } from './browser.js';
import { Daemon } from './daemon.js';

/** In the page: embeds the stream, and returns its width once it has played a second, or 0. */
function embed(url) {
  const video = Object.assign(document.createElement('video'), { muted: true, src: url });
  document.body.append(video);
  return new Promise((resolve) => {
    let start;
    video.addEventListener('error', () => resolve(0));
    video.addEventListener('timeupdate', () => {
      if (start === undefined) start = video.currentTime;
      if (video.currentTime > start + 1) resolve(video.videoWidth);
    });
    video.play().catch(() => resolve(0));
  });
}

/** In the page: whether a script, as hls.js is one, may read the playlist with this login. */
function scriptReads(url, login) {
  const headers = login ? { Authorization: `Basic ${btoa(login)}` } : {};
  return fetch(url, { headers }).then((reply) => reply.ok, () => false);
}

describe('an hls output on a web site', () => {
  let browser, daemon, site;
  const open = (host) => browser.open(`http://${host}:${site.address().port}/`);
  const stream = (path) => `${daemon.url}/hls/${path}/index.m3u8`;
  before(async () => {
    site = createServer((_, response) => response.end('<!doctype html><body>A shop'));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    daemon = await Daemon.start(`
http: {allow_origins: ["http://shop.test:${site.address().port}"]}
auth: {user: me, password: sesame, public: [web],
       viewers: {guest: {password: hello, paths: [lobby]}}}
cameras:
  lobby:
    source: square.mp4
    loop: true
    outputs: [hls, hls: {name: web, path: web, stages: [scale: {width: 160}]}]
`);
    browser = await Browser.start();
  });
  after(async () => {
    await browser.stop();
    await daemon.stop();
    site.close();
  });

  it('plays on the allowed site, and nothing else opens to that', async () => {
    await open('shop.test');
    assert.equal(await browser.run(embed, stream('web')), 160);
    assert.equal(await browser.run(scriptReads, stream('web')), true);
    assert.equal(await browser.run(scriptReads, stream('lobby'), 'guest:hello'), true);
    assert.equal(await browser.run(scriptReads, `${daemon.url}/api/cameras`, 'me:sesame'), false);
  });

  it('is refused to another site', async () => {
    await open('elsewhere.test');
    assert.equal(await browser.run(embed, stream('web')), 0);
    assert.equal(await browser.run(scriptReads, stream('web')), false);
  });
});

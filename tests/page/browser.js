import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { waitUntil } from './wait.js';

export const DESKTOP = { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false };
export const PHONE = { width: 390, height: 780, deviceScaleFactor: 2, mobile: true };

const FLAGS = [
  '--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-dev-shm-usage',
  '--no-sandbox', // Its sandbox refuses root.
  '--disable-background-networking', '--disable-component-update', '--no-proxy-server',
  // Names under .test lead to loopback, and no other leads anywhere.
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** One tab of headless Chromium, driven over the DevTools protocol, whose events it emits. */
export class Browser extends EventEmitter {
  static async start() {
    const browser = new Browser();
    const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });
    const session = await browser.send('Target.attachToTarget', { targetId, flatten: true });
    browser.sessionId = session.sessionId;
    for (const part of ['Log', 'Network', 'Page', 'Runtime']) await browser.send(`${part}.enable`);
    await browser.emulate(DESKTOP);
    return browser;
  }

  constructor() {
    super();
    this.profile = mkdtempSync(join(tmpdir(), 'cutwater-chromium-'));
    this.process = spawn('chromium', [...FLAGS, `--user-data-dir=${this.profile}`],
      { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    this.lastId = 0;
    let unread = '';
    this.process.stdio[4].setEncoding('utf8').on('data', (text) => {
      const messages = (unread + text).split('\0');
      unread = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json))) {
        this.emit(message.method || `reply ${message.id}`, message.params || message);
      }
    });

    /** Uncaught errors, and breaches of the Content-Security-Policy. */
    this.faults = [];
    this.on('Runtime.exceptionThrown', (thrown) => this.faults.push(JSON.stringify(thrown)));
    this.on('Log.entryAdded', ({ entry }) => {
      if (entry.source === 'security' && entry.level === 'error') this.faults.push(entry.text);
    });
  }

  async send(method, params = {}) {
    const id = ++this.lastId;
    const { sessionId } = this;
    this.process.stdio[3].write(`${JSON.stringify({ id, sessionId, method, params })}\0`);
    const [{ result, error }] = await once(this, `reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async open(url) {
    for (const step of ['about:blank', url]) {
      const loaded = once(this, 'Page.loadEventFired');
      await this.send('Page.navigate', { url: step });
      await loaded;
    }
  }

  /** Runs a function in the page. Its arguments and result must be JSON. */
  async run(script, ...args) {
    const expression = `(${script})(...${JSON.stringify(args)})`;
    const { result, exceptionDetails } =
      await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  waitFor(script, ...args) {
    return waitUntil(() => this.run(script, ...args), `${script} with ${args}`);
  }

  /** The visible text of the first match. */
  text(selector) {
    return this.run((query) => {
      const element = document.querySelector(query);
      return element && element.checkVisibility() ? element.innerText : '';
    }, selector);
  }

  /** Waits for text that matches, and returns it. */
  async shows(selector, pattern) {
    const match = async () => (await this.text(selector)).match(pattern);
    return (await waitUntil(match, `${pattern} in ${selector}`)).input;
  }

  /** Scrolls to the element, and says where it is then. */
  locate(selector) {
    return this.run((query) => {
      const element = document.querySelector(query);
      element.scrollIntoView({ block: 'nearest' });
      return element.getBoundingClientRect().toJSON();
    }, selector);
  }

  /** With the mouse on a phone too, where the browser may swallow a tap that follows a drag. */
  async click(selector) {
    const { x, y, width, height } = await this.locate(selector);
    await this.clickAt({ x: x + width / 2, y: y + height / 2 });
  }

  async clickAt(point) {
    const press = { ...point, button: 'left', clickCount: 1 };
    for (const type of ['mousePressed', 'mouseReleased']) {
      await this.send('Input.dispatchMouseEvent', { type, ...press });
    }
  }

  /** Puts a finger on the first point, moves it through the rest, and lifts it. */
  async touch(first, ...rest) {
    const send = (type, ...touchPoints) =>
      this.send('Input.dispatchTouchEvent', { type, touchPoints });
    await send('touchStart', first);
    for (const point of rest) await send('touchMove', point);
    await send('touchEnd');
  }

  async emulate(device, colors = 'light') {
    await this.send('Emulation.setDeviceMetricsOverride', device);
    await this.send('Emulation.setTouchEmulationEnabled', { enabled: device.mobile });
    await this.send('Emulation.setEmulatedMedia',
      { features: [{ name: 'prefers-color-scheme', value: colors }] });
  }

  async screenshot(name) {
    const folder = process.env.CUTWATER_SCREENSHOTS;
    if (!folder) return;
    const { data } = await this.send('Page.captureScreenshot');
    writeFileSync(join(folder, `${name}.png`), data, 'base64');
  }

  async stop() {
    // It ends when its pipe does.
    this.process.stdio[3].destroy();
    await once(this.process, 'exit');
    rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

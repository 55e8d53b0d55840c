import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { waitUntil } from './wait.js';

const PROGRAM = process.argv[2];

/** Where `square.mp4` is white, on dark grey. */
export const SQUARE = { x0: 0.5, y0: 0.25, x1: 0.75, y1: 0.5 };

/** `cutwater run` on free loopback ports, in a folder that holds the videos named below. */
export class Daemon {
  static async start(config) {
    const daemon = new Daemon(config);
    [, daemon.port] = await waitUntil(() => daemon.log.match(/http:\/\/127\.0\.0\.1:(\d+)/));
    daemon.url = `http://127.0.0.1:${daemon.port}`;
    await waitUntil(async () => (await fetch(`${daemon.url}/readyz`)).ok);
    return daemon;
  }

  constructor(config) {
    this.folder = mkdtempSync(join(tmpdir(), 'cutwater-page-'));
    this.film('square.mp4', 'color=0x303030:320x240:5,drawbox=160:60:80:60:white:fill');
    // Something white is in the right half from 1 s to 3 s.
    this.film('visit.mp4',
      "color=0x303030:320x240:5,drawbox=200:60:80:60:white:fill:enable='between(t,1,3)'");
    this.film('tiny.mp4', 'testsrc2=64x36:1');
    const flags = ['--device=cpu', '--http-listen=127.0.0.1:0', '--rtsp-listen=127.0.0.1:0'];
    this.process = spawn(PROGRAM, ['run', '--config', this.writeConfig(config), ...flags]);
    this.ended = once(this.process, 'exit');
    this.log = '';
    this.process.stderr.on('data', (text) => { this.log += text; });
    process.on('exit', () => this.process.kill('SIGKILL'));
  }

  film(name, graph) {
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', graph, '-t', '9', '-bf', '0', name],
      { cwd: this.folder });
  }

  writeConfig(config) {
    const file = join(this.folder, 'config.yaml');
    writeFileSync(file, config);
    return file;
  }

  /** Replaces the config file, and throws if `cutwater check` refuses it. */
  writeCheckedConfig(config) {
    execFileSync(PROGRAM, ['check', this.writeConfig(config)]);
  }

  async stop() {
    this.process.kill();
    const [status] = await this.ended;
    rmSync(this.folder, { recursive: true, force: true });
    if (status !== 0) throw new Error(`cutwater ended with status ${status}:\n${this.log}`);
  }
}

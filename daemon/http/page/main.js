// Shows the view that the address names, and feeds it the camera list while the tab is visible.

import { listCameras, listEventSinks, reloadConfig } from './api.js';
import { sinkLabel } from './badges.js';
import { CameraView } from './camera_view.js';
import { find, setTexts } from './dom.js';
import { joined, messageOf } from './format.js';
import { Grid } from './grid.js';
import { repeat } from './repeat.js';

const main = find(document, 'main', HTMLElement);
const offline = find(document, '#offline', HTMLElement);
const sinkNotice = find(document, '#sinks', HTMLElement);
const reloaded = find(document, '#reloaded', HTMLElement);
const reloadButton = find(document, '#reload', HTMLButtonElement);

const grid = new Grid();
/** @type {Grid | CameraView} */
let view = grid;
let gridScroll = 0;
let activity = new AbortController();

/** @param {string} problem Empty if there is none. */
function setOffline(problem) {
  offline.textContent = `No answer from cutwater, so nothing here is live: ${problem}`;
  offline.hidden = !problem;
  document.body.classList.toggle('offline', Boolean(problem));
}

async function refresh() {
  const cameras = await listCameras();
  const sinks = await listEventSinks();
  const up = cameras.filter(({ state }) => state === 'up').length;
  const failing = cameras.filter(({ outputs }) => outputs.some(({ error }) => error)).length;
  const sinkErrors = sinks.filter(({ error }) => error)
    .map(({ name, error }) => `${sinkLabel(name)} failing: ${error}`);
  setTexts(document, {
    '#summary': joined(`${up} of ${cameras.length} up`, failing > 0 && `${failing}\u00a0failing`),
    '#sinks': sinkErrors.join('\n'),
  });
  sinkNotice.hidden = sinkErrors.length === 0;
  setOffline('');
  view.update(cameras, sinks);
}

// A browser allows all its tabs six connections to one server, so a hidden tab gives up its own.
function restartActivity() {
  activity.abort();
  if (document.hidden) return;
  activity = new AbortController();
  const { signal } = activity;
  view.run(signal);
  repeat(refresh, { pause: 1000, signal, onError: (error) => setOffline(messageOf(error)) });
}

function showView() {
  const [, name] = location.hash.match(/^#\/cameras\/(\w[\w.-]*)$/) || [];
  if (view === grid) gridScroll = scrollY;
  view = name ? new CameraView(name) : grid;
  document.title = name ? `${name} · cutwater` : 'cutwater';
  reloaded.hidden = true;
  main.replaceChildren(view.element);
  scrollTo(0, name ? 0 : gridScroll);
  restartActivity();
}

async function reload() {
  reloadButton.disabled = true;
  reloaded.hidden = true;
  const problem = await reloadConfig().then(() => '', messageOf);
  reloaded.textContent = problem
    ? `Not reloaded: ${problem}`
    : `Reloaded at ${new Date().toLocaleTimeString()}.`;
  reloaded.classList.toggle('bad', Boolean(problem));
  reloaded.hidden = false;
  reloadButton.disabled = false;
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', showView);
document.addEventListener('visibilitychange', restartActivity);
reloadButton.addEventListener('click', reload);
showView();

// Turns a polygon into a line for the config, or says what it lacks.

/** @typedef {import('./api.js').Point} Point */
/** @typedef {{advice: string, yaml?: string}} Snippet */

/** @param {Point[]} corners */
function flawOf(corners) {
  if (corners.length < 3) return 'Place three or more corners on the picture. Drag to move one.';
  const [[x0, y0]] = corners;
  const enclosesSomething = corners.some(([x1, y1]) =>
    corners.some(([x2, y2]) => Math.abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)) > 1e-6));
  return enclosesSomething ? '' : 'These corners lie on one line.';
}

/** @param {Point[]} corners */
function listOf(corners) {
  return `[${corners.map(([x, y]) => `[${x}, ${y}]`).join(', ')}]`;
}

/**
 * @param {Point[]} corners
 * @returns {Snippet}
 */
export function redactionSnippet(corners) {
  const flaw = flawOf(corners);
  if (flaw) return { advice: flaw };
  return {
    advice: 'Add this line to the camera’s “stages” in the config file, then reload.',
    yaml: `- redact: {foreground: false, polygons: [${listOf(corners)}]}`,
  };
}

/**
 * @param {Point[]} corners
 * @param {boolean} hasMask
 * @returns {Snippet}
 */
export function ignoreSnippet(corners, hasMask) {
  const flaw = flawOf(corners);
  if (flaw) return { advice: flaw };
  if (!hasMask) return { advice: 'Only a graphcut stage can ignore, and this camera has none.' };
  return {
    advice: 'Add this to the settings of the camera’s “graphcut” stage, then reload. Nothing '
      + 'inside will count as motion, and people there will not be redacted.',
    yaml: `ignore: [${listOf(corners)}]`,
  };
}

/**
 * @param {Point[]} corners
 * @param {string} name
 * @param {boolean} hasMask
 * @returns {Snippet}
 */
export function zoneSnippet(corners, name, hasMask) {
  const flaw = flawOf(corners);
  if (flaw) return { advice: flaw };
  if (!/^\w[\w.-]{0,63}$/.test(name)) {
    return { advice: 'A name has up to 64 of A-Z a-z 0-9 _ - . and does not start with - or .' };
  }
  const key = /^null$/i.test(name) ? `"${name}"` : name;
  const need = hasMask ? '' : ' Zones also need a graphcut stage, which this camera lacks.';
  return {
    advice: `Add this line to the camera’s “zones” in the config file, then reload.${need}`,
    yaml: `${key}: {polygon: ${listOf(corners)}}`,
  };
}

// Building the page from its templates. Text only ever goes in as text.

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** @param {string} id A template's. */
export function instantiate(id) {
  const { content } = find(document, `template#${id}`, HTMLTemplateElement);
  return find(document.importNode(content, true), '*', HTMLElement);
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {ParentNode} root
 * @param {Record<string, ?string>} texts By selector.
 */
export function setTexts(root, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const element = find(root, selector, Element);
    if (element.textContent !== (text || '')) element.textContent = text;
  }
}

/**
 * Gives a list one row for each item, and keeps the rows that it has.
 * @template T
 * @param {Element} list
 * @param {T[]} items
 * @param {() => HTMLElement} makeRow
 * @param {(row: HTMLElement, item: T) => void} fillRow
 */
export function setRows(list, items, makeRow, fillRow) {
  while (list.children.length > items.length) list.children[items.length].remove();
  while (list.children.length < items.length) list.append(makeRow());
  items.forEach((item, i) => fillRow(/** @type {HTMLElement} */ (list.children[i]), item));
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} none The text of the first option, whose value is empty.
 * @param {{name: string, unredacted?: boolean}[]} choices
 */
export function setOptions(select, none, choices) {
  const [chosen] = [...select.selectedOptions].map(({ text }) => text);
  const options = choices.map(({ name, unredacted }) =>
    new Option(unredacted ? `${name} (unredacted)` : name, name));
  options.unshift(new Option(none, ''));
  const texts = (/** @type {HTMLOptionElement[]} */ list) => list.map(({ text }) => text).join();
  if (texts(options) === texts([...select.options])) return;
  select.replaceChildren(...options);
  // By its text, so that a choice is dropped when it becomes unredacted.
  select.selectedIndex = Math.max(options.findIndex(({ text }) => text === chosen), 0);
}

/** @param {Element} copyable Holds a `code`, and the button that is to copy it. */
export function enableCopying(copyable) {
  const button = find(copyable, 'button', HTMLButtonElement);
  button.addEventListener('click', () => {
    // `navigator.clipboard` is missing where the page comes over plain HTTP.
    /** @type {Selection} */ (getSelection()).selectAllChildren(find(copyable, 'code', Element));
    if (!document.execCommand('copy')) return;
    button.textContent = 'Copied';
    setTimeout(() => { button.textContent = 'Copy'; }, 1500);
  });
}

/**
 * @param {HTMLCanvasElement} canvas Takes the picture's size.
 * @param {Blob} jpeg
 */
export async function paint(canvas, jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
  if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')).drawImage(bitmap, 0, 0);
  bitmap.close();
}

// Reads the daemon's MJPEG streams. An `img` could show them too, but would not say when one ends.

const MAX_HEAD_BYTES = 200;

/**
 * @param {Uint8Array} bytes
 * @returns {?{begin: number, end: number}} Where the first JPEG lies, once all of it is there.
 */
function firstPart(bytes) {
  const text = String.fromCharCode(...bytes.subarray(0, MAX_HEAD_BYTES));
  const head = text.match(/^.*?Content-Length: (\d+)\r\n\r\n/s);
  if (!head) return null;
  const end = head[0].length + Number(head[1]);
  return end <= bytes.length ? { begin: head[0].length, end } : null;
}

/**
 * Skips the pictures that were overtaken while the caller was busy.
 * @param {ReadableStream<Uint8Array>} stream
 */
export async function* picturesOf(stream) {
  const reader = stream.getReader();
  let bytes = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const rest = bytes;
    bytes = new Uint8Array(rest.length + chunk.value.length);
    bytes.set(rest);
    bytes.set(chunk.value, rest.length);

    let latest = null;
    for (let part = firstPart(bytes); part; part = firstPart(bytes)) {
      latest = bytes.subarray(part.begin, part.end);
      bytes = bytes.subarray(part.end);
    }
    if (latest) yield new Blob([latest], { type: 'image/jpeg' });
  }
}

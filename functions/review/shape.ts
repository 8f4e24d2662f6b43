import { MAX_JSON_DEPTH, MAX_JSON_STRUCTURES } from '../limits.ts';

const [QUOTE, BACKSLASH, OPEN_OBJECT, OPEN_ARRAY, CLOSE_OBJECT, CLOSE_ARRAY] = [0x22, 0x5c, 0x7b, 0x5b, 0x7d, 0x5d];

/** Parsed, 8 MiB of brackets would take more memory than the Worker has, and other clusters' requests with it. */
export function isTooIntricate(json: Uint8Array): boolean {
  let depth = 0;
  let structures = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (++depth > MAX_JSON_DEPTH || ++structures > MAX_JSON_STRUCTURES) return true;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      depth--;
    }
  }
  return false;
}

import { MAX_JSON_DEPTH, MAX_JSON_STRUCTURES, SMALL_BODY_BYTES } from '../limits.ts';
import type { Claim } from './memory.ts';

/** The bytes of a request or a response, or undefined as soon as they are known to pass the limit. */
export async function readBounded(
  message: Request | Response,
  maxBytes: number,
  claim: Claim,
): Promise<Uint8Array | undefined> {
  const declared = Number(message.headers.get('content-length'));
  if (declared > maxBytes) return undefined;
  // HTTP ends a body at its declared length, so one read is bounded. A stream would cross into the runtime for every 4 KiB.
  if (declared > 0 && !message.headers.has('content-encoding')) {
    if (declared > SMALL_BODY_BYTES) await claim.take(declared);
    return new Uint8Array(await message.arrayBuffer());
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = message.body?.getReader();
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const chunk: Uint8Array = read.value;
    if (size <= SMALL_BODY_BYTES && size + chunk.length > SMALL_BODY_BYTES) await claim.take(maxBytes);
    size += chunk.length;
    if (size > maxBytes) return void reader?.cancel().catch(() => {});
    chunks.push(chunk);
  }
  return joined(chunks, size);
}

function joined(chunks: Uint8Array[], size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

const decoder = new TextDecoder();

/** Uses the bytes up. Undefined for what is not JSON: the parser's own message would quote the input. */
export function parseJson(bytes: Uint8Array): unknown {
  try {
    const text = decoder.decode(bytes);
    // Frees a large buffer now, not at the next garbage collection.
    if (bytes.length > SMALL_BODY_BYTES) (bytes.buffer as ArrayBuffer).transfer(0);
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const [QUOTE, BACKSLASH, OPEN_OBJECT, OPEN_ARRAY, CLOSE_OBJECT, CLOSE_ARRAY] = [0x22, 0x5c, 0x7b, 0x5b, 0x7d, 0x5d];

/** Parsed, 8 MiB of brackets would take more memory than the Worker has, and other clusters' requests with it. */
export function exceedsJsonLimits(json: Uint8Array): boolean {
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

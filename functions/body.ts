/** Enough for a usual pod or node in one read. */
const CHUNK_BYTES = 16 * 1024;

/** The bytes of a request or a response, or undefined as soon as they are known to pass the limit. */
export async function readBounded(message: Request | Response, maxBytes: number): Promise<Uint8Array | undefined> {
  if (Number(message.headers.get('content-length')) > maxBytes) return undefined;
  // Iterating over the stream would cross into the runtime for every 4 KiB, at a tenth of a request's CPU time.
  const reader = message.body?.getReader({ mode: 'byob' });
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= maxBytes; ) {
    const { value = new Uint8Array() } = (await reader?.readAtLeast(CHUNK_BYTES, new Uint8Array(CHUNK_BYTES))) ?? {};
    chunks.push(value);
    size += value.length;
    if (value.length < CHUNK_BYTES && size <= maxBytes) return chunks.length === 1 ? value : new Blob(chunks).bytes();
  }
  await reader?.cancel();
  return undefined;
}

const decoder = new TextDecoder();

/** Undefined for what is not JSON: the parser's own message would quote the input. */
export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch {
    return undefined;
  }
}

/** The bytes of a request or a response, or undefined as soon as they are known to pass the limit. */
export async function readBounded(message: Request | Response, maxBytes: number): Promise<Uint8Array | undefined> {
  if (Number(message.headers.get('content-length')) > maxBytes) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of message.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return chunks.length === 1 ? chunks[0] : new Blob(chunks).bytes();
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

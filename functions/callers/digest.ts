export const sha256 = async (data: BufferSource | string): Promise<Uint8Array> =>
  new Uint8Array(
    await crypto.subtle.digest('SHA-256', typeof data === 'string' ? new TextEncoder().encode(data) : data),
  );

/** In constant time. */
export const isDigest = (digest: Uint8Array, expectedHex: string): boolean =>
  digest.length === 32 && crypto.subtle.timingSafeEqual(digest, Uint8Array.fromHex(expectedHex));

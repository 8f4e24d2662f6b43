export const sha256 = async (bytes: BufferSource): Promise<Uint8Array> =>
  new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));

export const isDigest = (digest: Uint8Array, expectedHex: string): boolean =>
  crypto.subtle.timingSafeEqual(digest, Uint8Array.fromHex(expectedHex));

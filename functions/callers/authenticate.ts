import type { Caller } from '../registry/schema.ts';
import { isDigest, sha256 } from './digest.ts';

/** The caller that the request proves itself to be, if any. */
export async function authenticate(request: Request, callers: Caller[]): Promise<Caller | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  if (!token) return undefined;
  const digest = await sha256(new TextEncoder().encode(token));
  return callers.find((caller) => isDigest(digest, caller.sha256));
}

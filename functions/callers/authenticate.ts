import { Failure } from '../failure.ts';
import type { Deadline } from '../platform/deadline.ts';
import type { Caller } from '../registry/callers.ts';
import type { Entry } from '../registry/registry.ts';
import { isDigest, presentedFingerprint, sha256 } from './digests.ts';
import { jwtObjection } from './jwt.ts';

interface Proof {
  request: Request;
  bearer: string | undefined;
  urlSecret: string | undefined;
  deadline: Deadline;
}

async function digestObjection(what: string, secret: string | undefined, expected: string) {
  if (!secret) return `no ${what}`;
  return isDigest(await sha256(secret), expected) ? undefined : `another ${what}`;
}

/** Why the request is not from this caller. Undefined if it is. */
async function objection(caller: Caller, { request, bearer, urlSecret, deadline }: Proof): Promise<string | undefined> {
  switch (caller.type) {
    case 'token':
      return digestObjection('token', bearer, caller.sha256);
    case 'urlSecret':
      return digestObjection('secret', urlSecret, caller.sha256);
    case 'jwt':
      return bearer ? jwtObjection(bearer, caller, deadline) : 'no token';
    case 'certificate': {
      const fingerprint = await presentedFingerprint(request.cf);
      if (!fingerprint) return 'no valid certificate';
      return isDigest(fingerprint, caller.sha256) ? undefined : 'another certificate';
    }
  }
}

/** The caller that the request proves itself to be. The newest is tried first, so the log shows when a rotation has taken. */
export async function authenticate(
  request: Request,
  urlSecret: string | undefined,
  entry: Entry,
  deadline: Deadline,
): Promise<Caller> {
  const bearer = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  const objections = entry.problem ? [entry.problem.message] : [];
  for (const caller of entry.callers.toReversed()) {
    const reason = await objection(caller, { request, bearer, urlSecret, deadline });
    if (reason === undefined) return caller;
    objections.push(`${caller.name}: ${reason}`);
  }
  throw new Failure('caller-refused', objections.join('; '));
}

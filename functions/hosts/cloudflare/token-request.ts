import * as v from 'valibot';
import type { ApiServer } from '../../host.ts';
import type { Deadline } from '../../http/deadline.ts';
import { exchange, unexpected } from '../../http/fetch.ts';
import { ACCOUNTS_NAMESPACE, READER_ACCOUNT } from '../../reader/identity.ts';
import type { Token } from './issuer.ts';

type Route = Pick<ApiServer, 'via' | 'url' | 'headers'>;

/** The shortest that an API server grants. */
const LIFETIME_SECONDS = 600;

const PATH = `/api/v1/namespaces/${ACCOUNTS_NAMESPACE}/serviceaccounts/${READER_ACCOUNT}/token`;
const BODY = JSON.stringify({
  apiVersion: 'authentication.k8s.io/v1',
  kind: 'TokenRequest',
  spec: { expirationSeconds: LIFETIME_SECONDS },
});

const GrantSchema = v.object({
  status: v.object({
    token: v.pipe(v.string(), v.regex(/^[!-~]+$/)),
    // The server may have shortened it.
    expirationTimestamp: v.pipe(v.string(), v.transform(Date.parse), v.finite()),
  }),
});

/** Trades the stored credential for a short-lived token of the reader account. */
export async function requestToken(
  clusterId: string,
  route: Route,
  stored: string,
  deadline: Deadline,
): Promise<Token> {
  const what = 'request a token';
  const headers = {
    ...route.headers,
    accept: 'application/json',
    'content-type': 'application/json',
    authorization: `Bearer ${stored}`,
  };
  const reply = await exchange(
    route.via,
    { owner: clusterId, url: route.url + PATH, headers, body: BODY },
    deadline,
    what,
  );
  const grant = v.safeParse(GrantSchema, reply.json);
  if (reply.status >= 300 || !grant.success) throw unexpected(reply, what);
  return { value: grant.output.status.token, expiresAtMs: grant.output.status.expirationTimestamp };
}

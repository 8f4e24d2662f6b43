import { randomUUID } from 'node:crypto';
import { errors, exportJWK, generateKeyPair, jwtVerify, SignJWT } from 'jose';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KeySetUnavailable, remoteKeys } from '../../functions/callers/key-sets.ts';
import { Deadline } from '../../functions/http/deadline.ts';

const [SECOND, MINUTE] = [1000, 60_000];

async function newKey(kid) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const token = await new SignJWT({}).setProtectedHeader({ alg: 'ES256', kid }).sign(privateKey);
  return { token, jwk: { ...(await exportJWK(publicKey)), kid } };
}
const [old, next] = await Promise.all(['old', 'next'].map(newKey));

let url;
const fetching = vi.fn();
const publish = (...keys) =>
  fetching.mockImplementation(async () => Response.json({ keys: keys.map(({ jwk }) => jwk) }));
const verify = ({ token }) => jwtVerify(token, remoteKeys(url, new Deadline('10s')));
const pass = (ms) => vi.setSystemTime(Date.now() + ms);

beforeEach(async () => {
  url = `https://issuer.invalid/${randomUUID()}`;
  vi.useFakeTimers({ toFake: ['Date'] });
  vi.stubGlobal('fetch', fetching.mockReset());
  publish(old);
  await verify(old);
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('keys are fetched again after five minutes, which ends a withdrawn key', async () => {
  publish(next);
  pass(5 * MINUTE);
  await verify(old);
  expect(fetching).toHaveBeenCalledTimes(1);
  pass(1);
  await expect(verify(old)).rejects.toThrow(errors.JWKSNoMatchingKey);
  await verify(next);
  expect(fetching).toHaveBeenCalledTimes(2);
});

test('an unknown key is fetched at once, but no more often than every ten seconds', async () => {
  publish(old, next);
  pass(10 * SECOND);
  await expect(verify(next)).rejects.toThrow(errors.JWKSNoMatchingKey);
  expect(fetching).toHaveBeenCalledTimes(1);
  pass(1);
  await verify(next);
  expect(fetching).toHaveBeenCalledTimes(2);
});

test.each([
  ['is down', () => Promise.reject(new Error('no connection'))],
  ['answers 500', async () => Response.json({ keys: [] }, { status: 500 })],
  ['gives no key set', async () => new Response('<html>')],
])('while the URL %s, known keys last an hour from their fetch', async (_, failure) => {
  fetching.mockImplementation(failure);
  pass(30 * MINUTE);
  await verify(old);
  await verify(old);
  expect(fetching).toHaveBeenCalledTimes(2);
  pass(30 * MINUTE);
  await verify(old);
  pass(1);
  await expect(verify(old)).rejects.toThrow(KeySetUnavailable);
  publish(old);
  pass(10 * SECOND);
  await verify(old);
});

test('a refresh starts the hour anew', async () => {
  pass(50 * MINUTE);
  await verify(old);
  fetching.mockRejectedValue(new Error('no connection'));
  pass(50 * MINUTE);
  await verify(old);
});

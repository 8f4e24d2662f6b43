// Helm changes the webhook before the pods have rolled, so a replica can be called for a rule that it was not started with.
// It then goes by the settings in the ConfigMap, for that call alone: after a rollback, its own must still be the ones in force.

import * as v from 'valibot';
import { asFailure, Failure } from '../../failure.ts';
import type { ApiServer, Host } from '../../host.ts';
import { Deadline, sleep } from '../../http/deadline.ts';
import { exchange, unexpected } from '../../http/fetch.ts';
import { Registry } from '../../registry/registry.ts';

/** Anyone can name a rule, so this limits what a stranger can make the handler read. */
const READ_EVERY_MS = 1000;
const WHAT = 'get configmaps';

const ConfigMapSchema = v.object({ data: v.object({ 'clusters.json': v.string() }) });

/** The registry, and each thing that is wrong with it. */
export function openRegistry(text: string): { registry?: Registry; problems: string[] } {
  try {
    const registry = new Registry(new TextEncoder().encode(text).buffer);
    return { registry, problems: registry.problems() };
  } catch (error) {
    return { problems: [error instanceof Error ? error.message : 'it cannot be read'] };
  }
}

/** `name` is the ConfigMap's, as NAMESPACE/NAME. */
export function newestRegistryIn(name: string, apiServer: ApiServer): NonNullable<Host['newestRegistry']> {
  const url = `${apiServer.url}/api/v1/namespaces/${name.replace('/', '/configmaps/')}`;
  let last: { startedMs: number; registry: Promise<Registry | undefined> } | undefined;
  let next: Promise<Registry | undefined> | undefined;

  async function read(): Promise<Registry | undefined> {
    const headers = { ...apiServer.headers, authorization: `Bearer ${await apiServer.token()}` };
    const reply = await exchange(apiServer.via, { owner: name, url, headers }, new Deadline(undefined), WHAT);
    if (reply.status !== 200 && reply.status !== 404) throw unexpected(reply, WHAT);
    const { registry, problems } = openRegistry(
      v.is(ConfigMapSchema, reply.json) ? reply.json.data['clusters.json'] : '',
    );
    return problems.length === 0 ? registry : undefined;
  }

  /** The first read that starts from now on. All that wait share it. */
  function nextRead(waitMs: number): Promise<Registry | undefined> {
    next ??= sleep(waitMs).then(() => {
      next = undefined;
      last = { startedMs: Date.now(), registry: read() };
      return last.registry;
    });
    return next;
  }

  async function newest(isEnough: (registry: Registry) => boolean, deadline: Deadline): Promise<Registry | undefined> {
    const pauseMs = () => Math.max(0, (last?.startedMs ?? 0) + READ_EVERY_MS - Date.now());
    if (last && pauseMs() > 0) {
      const recent = await last.registry.catch(() => undefined);
      // With a timeout of one second, there may be no time to wait for another read.
      if ((recent && isEnough(recent)) || pauseMs() > deadline.remainingMs / 2) return last.registry;
    }
    return nextRead(pauseMs());
  }

  return (isEnough, deadline) =>
    deadline.within(newest(isEnough, deadline), WHAT).catch((error) => {
      throw new Failure(
        'rule-not-shipped',
        `this replica lacks a rule, and cannot read the newest settings (${asFailure(error).reason})`,
      );
    });
}

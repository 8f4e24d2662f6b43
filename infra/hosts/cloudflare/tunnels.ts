// A cluster's tunnel, and the hostname that leads into it.
import type { ConfigurationUpdateParams } from 'cloudflare/resources/zero-trust/tunnels/cloudflared/configurations';
import { UserError } from '../../errors.ts';
import { type Account, given } from './account.ts';

export type Ingress = ConfigurationUpdateParams.Config.Ingress;

export async function findTunnel(account: Account, name: string): Promise<string | undefined> {
  const tunnels = await account.list('tunnels', (api, scope) =>
    api.zeroTrust.tunnels.cloudflared.list({ ...scope, name, is_deleted: false }),
  );
  return tunnels.find((tunnel) => tunnel.name === name)?.id;
}

export async function makeTunnel(account: Account, name: string): Promise<void> {
  await account.call('tunnels', (api, scope) =>
    api.zeroTrust.tunnels.cloudflared.create({ ...scope, name, config_src: 'cloudflare' }),
  );
}

export const tunnelToken = (account: Account, id: string): Promise<string> =>
  account.call('tunnels', (api, scope) => api.zeroTrust.tunnels.cloudflared.token.get(id, scope));

export async function deleteTunnel(account: Account, id: string): Promise<void> {
  await account.call('tunnels', async ({ zeroTrust: { tunnels } }, scope) => {
    // A tunnel cannot be deleted while Cloudflare still counts a connection to it.
    await tunnels.cloudflared.connections.delete(id, scope);
    await tunnels.cloudflared.delete(id, scope);
  });
}

export async function readIngress(account: Account, id: string): Promise<Ingress[]> {
  const { config } = await account.call('tunnels', (api, scope) =>
    api.zeroTrust.tunnels.cloudflared.configurations.get(id, scope),
  );
  return config?.ingress ?? [];
}

export async function setIngress(account: Account, id: string, rule: Ingress): Promise<void> {
  const ingress = [rule, { hostname: '', service: 'http_status:404' }];
  await account.call('tunnels', (api, scope) =>
    api.zeroTrust.tunnels.cloudflared.configurations.update(id, { ...scope, config: { ingress } }),
  );
}

/** `owner` is what the record's comment says. */
export interface Hostname {
  name: string;
  owner: string;
}

export const tunnelTarget = (tunnelId: string): string => `${tunnelId}.cfargotunnel.com`;

async function zoneId(account: Account, hostname: string): Promise<string> {
  const zone = await account.zoneOf(hostname);
  if (!zone) throw new UserError(`the token sees no zone that holds ${hostname}`);
  return zone.id;
}

/** Ours, and whether someone else has one of that name. */
export async function findRecord(account: Account, { name, owner }: Hostname) {
  const zone_id = await zoneId(account, name);
  const records = await account.list('dns', (api) => api.dns.records.list({ zone_id, name: { exact: name } }));
  const ours = records.find(({ comment }) => comment === owner);
  return { zone_id, ours, isTaken: records.some((record) => record !== ours) };
}

export async function publish(account: Account, hostname: Hostname, tunnelId: string): Promise<void> {
  const { name, owner: comment } = hostname;
  const { zone_id, ours, isTaken } = await findRecord(account, hostname);
  if (isTaken)
    throw new UserError(`${name} has a DNS record that node-labels did not create: delete it, or use another --zone`);
  const content = tunnelTarget(tunnelId);
  const record = { zone_id, type: 'CNAME', name, content, proxied: true, ttl: 1, comment } as const;
  await account.call('dns', ({ dns }) => (ours ? dns.records.update(ours.id, record) : dns.records.create(record)));
}

export async function unpublish(account: Account, hostname: Hostname): Promise<void> {
  const { zone_id, ours } = await findRecord(account, hostname);
  if (ours) await account.call('dns', (api) => api.dns.records.delete(given(ours.id, "a record's ID"), { zone_id }));
}

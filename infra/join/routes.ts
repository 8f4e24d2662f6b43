// The steps that open the Worker's way back to a cluster.
import { isDeepStrictEqual } from 'node:util';
import type { V1ConfigMap, V1Secret } from '@kubernetes/client-node';
import { ACCOUNTS_NAMESPACE, READER_ACCOUNT } from '../../functions/cluster/reader.ts';
import * as access from '../cloudflare/access.ts';
import { given } from '../cloudflare/account.ts';
import * as tunnels from '../cloudflare/tunnels.ts';
import * as vpc from '../cloudflare/vpc.ts';
import { setCluster } from '../clusters/entries.ts';
import { UserError } from '../errors.ts';
import { dig, isRecord } from '../files.ts';
import { apply, isInstalledByUs } from '../kube/apply.ts';
import { namespacePath, objectPath } from '../kube/paths.ts';
import { IN_CLUSTER_HOST } from '../manifests/api-server.ts';
import { metadata, NAMESPACE } from '../manifests/names.ts';
import { TUNNEL_CA_FILE } from '../manifests/tunnel.ts';
import { Manual, type Task } from './runner.ts';
import type { Site } from './site.ts';

/** All that the Worker ever asks of an API server. */
const PATHS = `^/api/v1/(nodes/[^/]+|namespaces/[^/]+/pods/[^/]+|namespaces/${ACCOUNTS_NAMESPACE}/serviceaccounts/${READER_ACCOUNT}/token)$`;

export const tunnelSecret = (name: string): V1Secret => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: metadata(name, NAMESPACE),
});

export function tunnelTasks(site: Site): Task[] {
  async function secrets() {
    const [{ kube }, { install }] = [await site.connect(), await site.cluster()];
    const token = await tunnels.tunnelToken(site.account, await site.tunnelId());
    const wanted = { ...tunnelSecret(install.tunnel?.secret ?? 'cloudflared'), data: { token: btoa(token) } };
    return { kube, wanted, found: await kube.find<V1Secret>(objectPath(wanted)) };
  }
  const hasTunnel = async () => Boolean(await tunnels.findTunnel(site.account, site.name));
  return [
    {
      step: 'tunnel',
      detail: `the tunnel ${site.name}`,
      isDone: hasTunnel,
      run: () => tunnels.makeTunnel(site.account, site.name),
    },
    {
      step: 'tunnel-secret',
      detail: "the tunnel's token, in a Secret in the cluster",
      async isDone() {
        if (!(await hasTunnel())) return false;
        const { wanted, found } = await secrets();
        return found?.data?.token === wanted.data.token;
      },
      async run() {
        const { kube, wanted, found } = await secrets();
        if (found && !isInstalledByUs(found))
          throw new UserError(
            `the Secret ${found.metadata?.name} in ${NAMESPACE} was not created by node-labels: name another with "cluster set ${site.id} --tunnel NAME"`,
          );
        await apply(kube, wanted);
        if (found) site.watcher.notify(`The token has changed: restart cloudflared in the namespace ${NAMESPACE}`);
      },
    },
  ];
}

export const organizationTask = (site: Site): Task => ({
  step: 'zero-trust',
  detail: 'the account has a Zero Trust organisation',
  async isDone() {
    if (await access.teamName(site.account)) return true;
    throw new Manual([
      ["Open Zero Trust in Cloudflare's dashboard, and choose a team name and a plan. The free one will do."],
    ]);
  },
  run: async () => {},
});

/** Cloudflare adds fields of its own to what it stores. */
const holds = (found: unknown, wanted: unknown): boolean =>
  isRecord(wanted)
    ? Object.entries(wanted).every(([key, value]) => holds(dig(found, key), value))
    : isDeepStrictEqual(found, wanted);

/** The hostname comes last, so that it is never there without Access. */
export function accessTasks(site: Site): Task[] {
  const host = async () => new URL((await site.cluster()).apiServer.url).hostname;
  const application = async () => (await access.listApplications(site.account)).find(({ name }) => name === site.name);
  const token = () => access.findServiceToken(site.account, site.sharedName);
  const policy = () => access.findPolicy(site.account, site.sharedName);
  const hostname = async () => ({ name: await host(), owner: site.name });
  async function ingress(): Promise<tunnels.Ingress> {
    const [team, guard] = [await access.teamName(site.account), await application()];
    return {
      hostname: await host(),
      path: PATHS,
      service: `https://${IN_CLUSTER_HOST}`,
      originRequest: {
        caPool: TUNNEL_CA_FILE,
        originServerName: IN_CLUSTER_HOST,
        access: { required: true, teamName: given(team, 'a team name'), audTag: [given(guard, 'the application').aud] },
      },
    };
  }
  return [
    {
      step: 'access-policy',
      detail: 'an Access policy that admits the service token alone',
      async isDone() {
        const found = await policy();
        return found !== undefined && found.tokenId === (await token())?.id;
      },
      run: async () => access.setPolicy(site.account, site.sharedName, given(await token(), 'the service token').id),
    },
    {
      step: 'access-application',
      detail: `the Access application ${site.name}`,
      async isDone() {
        const found = await application();
        return found?.domain === (await host()) && isDeepStrictEqual(found.policyIds, [(await policy())?.id]);
      },
      run: async () =>
        access.setApplication(site.account, site.name, await host(), given(await policy(), 'the policy').id),
    },
    {
      step: 'ingress',
      detail: "the tunnel checks Access's token, and passes only the Worker's reads",
      async isDone() {
        const id = await tunnels.findTunnel(site.account, site.name);
        const rules = id && (await application()) ? await tunnels.readIngress(site.account, id) : [];
        return rules.length === 2 && holds(rules[0], await ingress());
      },
      run: async () => tunnels.setIngress(site.account, await site.tunnelId(), await ingress()),
    },
    {
      step: 'hostname',
      detail: "the tunnel's DNS record",
      async isDone() {
        const { ours } = await tunnels.findRecord(site.account, await hostname());
        const id = ours?.proxied && (await tunnels.findTunnel(site.account, site.name));
        return Boolean(id && ours?.content === tunnels.tunnelTarget(id));
      },
      run: async () => tunnels.publish(site.account, await hostname(), await site.tunnelId()),
    },
  ];
}

export function vpcTasks(site: Site, dnsDomain: string | undefined): Task[] {
  async function authority() {
    const { kube } = await site.connect();
    const { data } = await kube.call<V1ConfigMap>(`${namespacePath('default')}/configmaps/kube-root-ca.crt`);
    const pem = data?.['ca.crt'] ?? '';
    const [name, all] = [vpc.authorityName(site.name, pem), await vpc.listAuthorities(site.account, site.name)];
    return {
      name,
      pem,
      id: all.find((each) => each.name === name)?.id,
      older: all.filter((each) => each.name !== name),
    };
  }
  async function service() {
    const [found, { id, older }] = [await vpc.findService(site.account, site.name), await authority()];
    const usual = found?.target.hostname ?? `${IN_CLUSTER_HOST}.cluster.local`;
    const hostname = dnsDomain ? `${IN_CLUSTER_HOST}.${dnsDomain}` : usual;
    const tunnelId = (await tunnels.findTunnel(site.account, site.name)) ?? '';
    return { found, older, wanted: { hostname, tunnelId, authorityId: id ?? '' } };
  }
  return [
    {
      step: 'ca',
      detail: "Cloudflare has the cluster's CA",
      isDone: async () => Boolean((await authority()).id),
      async run() {
        const { name, pem } = await authority();
        await vpc.uploadAuthority(site.account, name, pem);
      },
    },
    {
      step: 'vpc-service',
      detail: `the VPC service ${site.name}`,
      async isDone() {
        const { found, older, wanted } = await service();
        const isRecorded = found?.id === (await site.cluster()).apiServer.vpc?.serviceId;
        return isRecorded && older.length === 0 && isDeepStrictEqual(found?.target, wanted);
      },
      async run() {
        const { older, wanted } = await service();
        const vpcService = await vpc.setService(site.account, site.name, wanted);
        await setCluster(site.id, { dir: site.options.dir, vpcService });
        for (const { id } of older) await vpc.deleteAuthority(site.account, id);
      },
    },
  ];
}

import type { V1SubjectAccessReview } from '@kubernetes/client-node';
import { READER_USER } from '../../functions/cluster/reader.ts';
import type { Cluster } from '../../functions/registry/schema.ts';
import type { LiveWorker } from '../deployment/live.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { UserError } from '../errors.ts';
import type { Kube } from '../kube/client.ts';
import type { Probe } from '../kube/probe.ts';
import { NAMESPACE, READER, REQUESTER } from '../manifests/names.ts';
import { type ReaderNeeds, readResources } from '../manifests/rbac.ts';
import { callerFix, callFix, wayBackFix } from './fixes.ts';

export class Broken extends UserError {
  readonly fix: string;

  constructor(found: string, fix: string) {
    super(found);
    this.fix = fix;
  }
}

export async function checkKeys(live: LiveWorker, { url, content: { signing } }: RegistryFile): Promise<string> {
  const [issuer, published] = await Promise.all([live.issuer(), live.keyIds()]);
  if (issuer !== url) throw new Broken(`the Worker calls itself ${issuer}, not ${url}`, 'Deploy this clusters.json.');
  if (!signing)
    throw new Broken('the registry has no signing key', 'Run "node-labels init", and deploy with the secrets.');
  if (!published.includes(signing.active))
    throw new Broken(
      `the Worker does not publish the key ${signing.active}`,
      'Run "node-labels deploy --with-secrets".',
    );
  return `it publishes ${published.join(', ')}`;
}

function share(probes: Probe[], end: Probe['end']): string {
  const count = probes.filter((each) => each.end === end).length;
  return `${count} of ${probes.length} probes${count < probes.length ? ', so the API servers may differ' : ''}`;
}

/** Whether the API server reaches the Worker at all. */
export function checkCall(cluster: Cluster, probes: Probe[], namespace: string): string {
  for (const each of probes) {
    if (each.end === 'not-probed') {
      throw new Broken(
        `a dry run in ${namespace} was refused before it reached the webhook: ${each.message}`,
        'Pass -n with a namespace where you may create pods.',
      );
    }
    if (each.end === 'not-called') {
      throw new Broken(
        `the webhook was not called (${share(probes, each.end)})`,
        'Check that the admission plugin MutatingAdmissionWebhook is on. A new webhook takes a moment to be noticed.',
      );
    }
    if (each.end === 'call-failed') {
      throw new Broken(`the call failed (${share(probes, each.end)}): ${each.message}`, callFix(cluster, each.message));
    }
  }
  return `${probes.length} dry runs in ${namespace} reached the Worker`;
}

export function checkCaller(cluster: Cluster, probes: Probe[], isDeployed: boolean): string {
  if (probes.some(({ end }) => end === 'caller-refused')) {
    throw new Broken(
      `the Worker refuses the API server's credential (${share(probes, 'caller-refused')})`,
      callerFix(cluster, isDeployed),
    );
  }
  const byCaller = [...Map.groupBy(probes, ({ caller }) => caller)];
  return `the Worker accepts the API server's credential, named ${byCaller.map(([name, { length }]) => (byCaller.length > 1 ? `${name} (${length})` : name)).join(', ')}`;
}

/** The rights that the Worker's accounts lack, as the cluster itself says. */
export async function lackingRights(kube: Kube, { credential }: Cluster, needs: ReaderNeeds): Promise<string[]> {
  const account = (name: string) => `system:serviceaccount:${NAMESPACE}:${name}`;
  const reader = credential.type === 'oidc' ? READER_USER : account(READER);
  const asks = [
    ...readResources(needs).map((resource) => ({ user: reader, resourceAttributes: { verb: 'get', resource } })),
    ...(credential.type === 'tokenRequest'
      ? [
          {
            user: account(REQUESTER),
            resourceAttributes: {
              verb: 'create',
              resource: 'serviceaccounts',
              subresource: 'token',
              name: READER,
              namespace: NAMESPACE,
            },
          },
        ]
      : []),
  ];
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  const answers = await Promise.all(asks.map((spec) => kube.create<V1SubjectAccessReview>(path, { spec })));
  return asks.flatMap(({ user, resourceAttributes: { verb, resource } }, index) =>
    answers[index]?.status?.allowed
      ? []
      : `${user} may not ${verb} ${resource === 'serviceaccounts' ? "the reader's tokens" : resource}`,
  );
}

/** A 403 that missing rights account for shows that the way back works. */
export function checkWayBack(cluster: Cluster, probes: Probe[], lacksRights: boolean): string {
  for (const each of probes) {
    if (each.end !== 'read-failed' || (each.reason === 'read-forbidden' && lacksRights)) continue;
    throw new Broken(
      `the Worker cannot read the cluster: ${each.reason} (${share(probes, each.end)})`,
      wayBackFix(cluster, each.reason),
    );
  }
  return `the API server accepts the Worker's ${cluster.credential.type} credential`;
}

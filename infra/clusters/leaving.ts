// What is left to do by hand when a cluster leaves. It is said while its entry is still known.
import type { Cluster } from '../../functions/registry/schema.ts';
import type { Step } from '../deployment/steps.ts';
import { COMMAND } from '../deployment/steps.ts';
import { KINDS, type Kind } from './kinds.ts';

export function leaveHostSteps({ kind = 'other', hostDir, callers, credential }: Cluster): Step[] {
  const isTrusted = credential.type === 'oidc';
  if (!isTrusted && callers.every(({ type }) => type === 'urlSecret')) return [];
  const { hostDir: usual }: Kind = KINDS[kind];
  const files = `Take the node-labels entries out of the files in ${hostDir ?? usual}/ on every control-plane node. If nothing else is in them, remove the API server's flags that name them`;
  switch (kind) {
    case 'eks':
      return [
        [
          'Make the cluster stop trusting the Worker.',
          'aws eks disassociate-identity-provider-config --cluster-name NAME --identity-provider-config type=oidc,name=node-labels',
        ],
      ];
    case 'talos':
      return [
        [
          "Take the Worker's entry out of configuration.jwt, on one node at a time.",
          'talosctl --nodes NODE edit machineconfig',
        ],
      ];
    case 'kubeadm':
      return [
        [
          `${files}, and the volume node-labels. Then, on one node at a time:`,
          'kubectl -n kube-system edit configmap kubeadm-config',
          'sudo kubeadm upgrade node phase control-plane --certificate-renewal=false --etcd-upgrade=false',
        ],
      ];
    case 'k3s':
      return [
        [
          `${files}. Then, on one server at a time:`,
          'sudo rm /etc/rancher/k3s/config.yaml.d/node-labels.yaml',
          'sudo systemctl restart k3s',
        ],
      ];
    default:
      return [[`${files}. Restart one API server at a time.`]];
  }
}

export function leaveRouteSteps({ id, apiServer: { url, vpc, access }, install }: Cluster): Step[] {
  if (!vpc && !access) return [];
  const byJoin: Step = [
    'If "cluster join" made the route, this deletes it:',
    `${COMMAND} cluster remove ${id} --teardown --route ${vpc ? 'vpc' : 'access'}`,
  ];
  const byHand = vpc
    ? [
        'If it was made by hand, delete the VPC service and the CA.',
        ...(vpc.serviceId ? [`npx wrangler vpc service delete ${vpc.serviceId}`] : []),
        `npx wrangler cert delete --name node-labels-${id}`,
      ]
    : [
        `If it was made by hand, delete the DNS record of ${new URL(url).hostname}, then its Access application, and the service token ${access?.clientId} if nothing else uses it.`,
      ];
  return [byJoin, [...byHand, ...(install.tunnel ? [`npx wrangler tunnel delete node-labels-${id}`] : [])]];
}

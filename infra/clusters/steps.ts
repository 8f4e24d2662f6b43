import type { Cluster } from '../../functions/registry/schema.ts';
import { secretsOf } from '../deployment/secrets.ts';
import { COMMAND, deployStep, type Step } from '../deployment/steps.ts';
import { IN_CLUSTER_HOST } from '../manifests/api-server.ts';
import { NAMESPACE } from '../manifests/names.ts';
import { TUNNEL_CA_FILE } from '../manifests/tunnel.ts';

function vpcSteps(id: string): Step[] {
  const name = `node-labels-${id}`;
  return [
    [
      "Give Cloudflare the cluster's CA, and make a VPC service that reaches the API server through the tunnel. For cluster.local, put the cluster's DNS domain. An account takes five CAs.",
      `kubectl -n default get configmap kube-root-ca.crt -o jsonpath='{.data.ca\\.crt}' > ${id}-ca.crt`,
      `npx wrangler cert upload certificate-authority --name ${name} --ca-cert ${id}-ca.crt`,
      `npx wrangler vpc service create ${name} --type http --https-port 443 --hostname ${IN_CLUSTER_HOST}.cluster.local \\`,
      '  --tunnel-id TUNNEL_ID --certificate-authority CA_ID --cert-verification-mode verify_full',
    ],
    ["Record the service's ID.", `${COMMAND} cluster set ${id} --vpc-service SERVICE_ID`],
  ];
}

/** What opens the Worker's way back to the cluster. */
export function routeSteps({ id, apiServer, credential, install: { tunnel } }: Cluster): Step[] {
  const steps: Step[] = [];
  if (tunnel || credential.type === 'tokenRequest') {
    const stores =
      credential.type === 'tokenRequest' ? " This also saves the Worker's stored credential on this machine." : '';
    steps.push([`Install everything except the webhook.${stores}`, `${COMMAND} install ${id} --no-webhook`]);
  }
  if (!tunnel && apiServer.vpc)
    steps.push([
      "No cloudflared is installed, so the VPC service's tunnel must run already. To have it run in the cluster, from the key token of a Secret of yours:",
      `${COMMAND} cluster set ${id} --tunnel SECRET`,
    ]);
  if (tunnel) {
    steps.push([
      'Make a tunnel, unless you have one, as from Terraform. That needs CLOUDFLARE_API_TOKEN with "Cloudflare Tunnel: Edit": "wrangler login" is not enough. ' +
        "Copy its token from Cloudflare's dashboard, paste it into the second command, and press Ctrl-D.",
      `npx wrangler tunnel create node-labels-${id}`,
      `kubectl -n ${NAMESPACE} create secret generic ${tunnel.secret} --from-file=token=/dev/stdin`,
    ]);
  }
  if (apiServer.vpc && !apiServer.vpc.serviceId) steps.push(...vpcSteps(id));
  if (apiServer.access) {
    steps.push(
      [
        `Give the tunnel the public hostname ${new URL(apiServer.url).hostname}, for https://${IN_CLUSTER_HOST}, with the CA pool ${TUNNEL_CA_FILE} ` +
          `and the origin server name ${IN_CLUSTER_HOST}. Put it behind an Access application whose policy has the action Service Auth and admits only the service token. Make the application first.`,
      ],
      ["Paste the service token's secret, and press Ctrl-D.", `${COMMAND} secrets set ${apiServer.access.secret}`],
    );
  }
  return steps;
}

/** The Worker goes before the API server, which fetches its keys, and the webhook goes last. */
export const joiningSteps = (cluster: Cluster, apiServer: Step[]): Step[] => [
  ...routeSteps(cluster),
  deployStep(secretsOf(cluster).length > 0),
  ...apiServer,
  [
    'Install the webhook, and check that it works.',
    `${COMMAND} install ${cluster.id}`,
    `${COMMAND} doctor ${cluster.id}`,
  ],
];

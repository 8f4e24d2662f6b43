// What `doctor` checks of a handler in the cluster. It reaches the handler only through the API server.

import type { Examiner, Target } from '../../cluster/host.ts';
import { callsInside, installedCa } from '../../cluster/installed.ts';
import { type Owner, updateAdvice } from '../../cluster/owner.ts';
import type { Probe } from '../../cluster/probe.ts';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { expiresSoon } from '../../doctor/warnings.ts';
import { Broken, messageOf } from '../../errors.ts';
import { dig } from '../../files.ts';
import { wantedObjects, wantedValues } from '../../install/wanted.ts';
import { sentence } from '../../instructions.ts';
import { unlessForbidden } from '../../kube/client.ts';
import { renderChart } from '../../manifests/chart.ts';
import {
  HANDLER,
  HANDLER_CONFIG,
  HANDLER_DEPLOYMENT,
  HANDLER_SECRET,
  NAMESPACE,
  READER,
} from '../../manifests/names.ts';
import { lazily } from '../../wait.ts';
import { caIn, checkCertificate, SECRET_NAME } from './certificate.ts';
import { hasDeadTokens, LOGS, PODS_FIX, readinessOf } from './readiness.ts';

const renewal = (advice: string): string => `replace ${SECRET_NAME}, or delete it to get a new one. Then ${advice}`;

const deadTokensFix = (advice: string): string =>
  `${sentence(advice)} If the pods do not restart by that, run "kubectl -n ${NAMESPACE} rollout restart deployment/${HANDLER}".`;

async function checkConfig(target: Target, snapshot: Snapshot, examiner: Examiner, advice: string): Promise<void> {
  const installed = (await snapshot.find(HANDLER_CONFIG))?.data;
  if (!installed)
    throw new Broken(`the ConfigMap ${HANDLER} is gone, so no replica could start again`, sentence(advice));
  const wanted = (await wantedObjects(target, snapshot)).find(({ kind }) => kind === 'ConfigMap');
  const differs = (key: string) => installed[key] !== dig(wanted, 'data', key);
  if (differs('handler.mjs'))
    examiner.warn(`the handler in the cluster is of another release than this command: ${advice}`);
  else if (differs('clusters.json'))
    examiner.warn(`the handler in the cluster has other rules or another policy than the entry: ${advice}`);
}

async function portOf(target: Target): Promise<unknown> {
  const deployment = renderChart(await wantedValues(target)).find(
    ({ kind, metadata }) => kind === 'Deployment' && metadata?.name === HANDLER,
  );
  return dig(deployment, 'spec', 'template', 'spec', 'containers', '0', 'ports', '0', 'containerPort');
}

export async function checkHandler(target: Target, snapshot: Snapshot, examiner: Examiner): Promise<void> {
  const advice = updateAdvice(target.cluster.id, await snapshot.owner());
  const readiness = lazily(async () => {
    const deployment = await snapshot.find(HANDLER_DEPLOYMENT);
    return deployment && { deployment, ...(await readinessOf(snapshot.kube, deployment)) };
  });
  const rightsFix = `Use a kubeconfig that may read the namespace ${NAMESPACE}.`;
  await examiner.check('image', rightsFix, async () => {
    const { obstacle } = (await readiness()) ?? {};
    if (obstacle?.check === 'image') throw obstacle.error;
    return 'no pod of the handler fails to pull its image';
  });
  await examiner.check('pods', rightsFix, async () => {
    const found = await readiness();
    if (!found && callsInside(snapshot.webhook))
      throw new Broken(
        'the handler is gone, and its webhook is still registered, so pods that ask are refused',
        `${sentence(advice)} Or take the webhook out with "node-labels uninstall".`,
      );
    if (!found) throw new Broken('the handler is not installed', sentence(advice));
    await checkConfig(target, snapshot, examiner, advice);
    const { ready, wanted, obstacle } = found;
    const count = `${ready} of ${wanted} are ready`;
    if (ready === 0) throw obstacle?.error ?? new Broken(count, wanted === 0 ? sentence(advice) : PODS_FIX);
    if (await hasDeadTokens(snapshot).catch(unlessForbidden))
      throw new Broken(
        `the service account ${READER} was deleted after they started, so their tokens are refused`,
        deadTokensFix(advice),
      );
    if (ready < wanted || obstacle)
      examiner.warn(`of the handler's pods, ${count}${obstacle ? `, and ${obstacle.error.message}` : ''}`);
    return count;
  });
  const secret = await snapshot.find(HANDLER_SECRET).catch((error) => unlessForbidden(error) ?? null);
  if (secret === null)
    return examiner.warn(`the certificate was not checked, since this kubeconfig may not get ${SECRET_NAME}`);
  await examiner.check('certificate', sentence(renewal(advice)), () => {
    if (!secret) throw new Broken(`${SECRET_NAME} is missing`, sentence(advice));
    const { validToDate } = checkCertificate(secret, caIn(secret));
    try {
      if (callsInside(snapshot.webhook)) checkCertificate(secret, installedCa(snapshot.webhook));
    } catch (error) {
      throw new Broken(messageOf(error), sentence(advice));
    }
    examiner.warn(...expiresSoon("the handler's certificate", validToDate, renewal(advice)));
    return `it is valid until ${validToDate.toISOString().slice(0, 10)}`;
  });
}

export async function handlerFix(
  target: Target,
  { end, reason, message = '' }: Probe,
  owner: Owner | undefined,
): Promise<string> {
  const advice = updateAdvice(target.cluster.id, owner);
  if (reason === 'read-forbidden') return `The handler lacks a right: ${advice}.`;
  if (reason === 'read-unauthorized')
    return `The API server refuses the pods' tokens, as after their service account was deleted. ${deadTokensFix(advice)}`;
  if (reason === 'read-throttled')
    return `The API server is overloaded. Check that the FlowSchema ${READER} exists, and give its priority level more shares.`;
  if (end === 'read-failed')
    return `Check that pods in ${NAMESPACE} may reach the Service default/kubernetes: a network policy may forbid it. "${LOGS}" has the detail.`;
  if (end === 'caller-refused') return `The handler does not know the ID that the webhook calls: ${advice}.`;
  if (end !== 'call-failed') return 'Check that the admission plugin MutatingAdmissionWebhook is on.';
  if (/x509|tls:|certificate/.test(message))
    return `The pods serve a certificate that the webhook does not trust. A changed Secret takes up to two minutes to reach them. Otherwise ${advice}.`;
  if (/service .* not found|no endpoints/.test(message))
    return `The Service ${HANDLER} is missing or has no pods: ${advice}.`;
  return (
    `The control plane cannot reach port ${await portOf(target)} of the handler's pods. Open it in the firewall and in any network policy, ` +
    'or choose another by --port or inCluster.port. If it has no route to pods at all, as on EKS with an overlay network, use --host-network or inCluster.hostNetwork.'
  );
}

// On a real kubelet: the time from creating a pod to its program's first line.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { podPath } from '../../infra/kube/paths.ts';
import { waitFor } from '../../infra/wait.ts';
import { container, logOf, ON_REAL_NODE, startKubelet } from '../kubelet/kubelet.js';
import { ASKS_ZONE, newPod, WITH_FILES } from '../support/pods.js';
import { interleave, mapValues, mean } from './measure.js';
import { byDelivery, PODS, switchTo, webhookOf } from './rig.js';

/** A kubelet looks at its containers this often. */
const RELIST_MS = 1000;

const PRINTS_ZONE = 'echo "$ZONE"';
const PRINTS_FILE = 'read -r zone < /etc/node/zone; echo "$zone"';

export async function start(sandbox, { share, dir }) {
  const [{ plane }] = sandbox.clusters;
  const { kube } = plane;
  const stopKubelet = await startKubelet(plane, path.join(dir, 'node'));
  const asking = (delivery, annotations, script) => ({ webhook: webhookOf(sandbox, delivery), annotations, script });
  const contenders = {
    none: {},
    init: { initContainers: [container('nothing', ['test', '1'])] },
    ...byDelivery((delivery) => asking(delivery, ASKS_ZONE, PRINTS_ZONE)),
    'guaranteed, files': asking('guaranteed', WITH_FILES, PRINTS_FILE),
    'kubelet, files': asking('kubelet', WITH_FILES, PRINTS_FILE),
  };
  const logged = [];
  sandbox.edge.on('log', (line) => logged.push(line));

  const rounds = share(16);
  let made = 0;
  const results = await interleave(contenders, rounds, async (contender, title, round) => {
    const { webhook, annotations = {}, script = PRINTS_ZONE, initContainers } = contender;
    await switchTo(sandbox, webhook);
    // Each round starts at another point of the kubelet's cycle, as real pods do.
    await sleep((RELIST_MS * round) / rounds);
    const name = `pod-${++made}`;
    const containers = [container('app', ['sh', '-c', script])];
    const createdMs = Date.now();
    await kube.create(PODS, newPod(name, annotations, { ...ON_REAL_NODE, initContainers, containers }));
    const [{ atMs, line }] = await logOf(kube, name, 'app', 100);
    if (line !== (webhook ? 'pve-3' : '')) throw new Error(`under ${title}, the program printed "${line}"`);
    // Until then the kubelet is busy with this pod. It also marks a known point of its cycle.
    await waitFor(
      'the pod to end',
      async () => (await kube.call(podPath('default', name))).status.phase === 'Succeeded',
    );
    await kube.call(podPath('default', name), { method: 'DELETE' });
    return { ms: atMs - createdMs, calls: logged.filter((each) => each.includes(`"pod":"${name}"`)).length };
  });
  await stopKubelet();
  return mapValues(results, (each) => ({ ms: each.map(({ ms }) => ms), calls: mean(each.map(({ calls }) => calls)) }));
}

// Writes the values that a survey has planned.
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { NODE, RESTART, STORED, WAITING } from '../../functions/pod/annotations.ts';
import { FILES_LEAD_MS, storedRecord, withGuardShut } from '../../functions/pod/report.ts';
import { UserError } from '../errors.ts';
import { type Kube, PARALLEL_WRITES } from '../kube/client.ts';
import { podPath } from '../kube/paths.ts';
import { restartRecord } from './restart.ts';
import type { PodReport } from './survey.ts';

/** One pod's failure stops no other. */
export const eachPod = (plans: PodReport[], act: (plan: PodReport) => Promise<PodReport>, keepsWrite = false) =>
  pMap(
    plans,
    (plan) =>
      act(plan).catch((error): PodReport => {
        if (!(error instanceof UserError)) throw error;
        return { ...plan, write: keepsWrite ? plan.write : undefined, result: 'failed', detail: error.message };
      }),
    { concurrency: PARALLEL_WRITES },
  );

export async function writeValues(kube: Kube, plans: PodReport[]): Promise<PodReport[]> {
  // The UID keeps the patch off a new pod of the same name.
  const patch = ({ namespace, name, pod }: PodReport, changes: object) =>
    kube.mergePatch(podPath(namespace, name), { metadata: { uid: pod.metadata?.uid, ...changes } });

  const written = await eachPod(plans, async (plan) => {
    if (!plan.write) return plan;
    const { annotations, labels, containers, inTwoSteps } = plan.write;
    await patch(plan, {
      annotations: {
        [STORED]: null,
        [WAITING]: null,
        ...Object.fromEntries(inTwoSteps ? withGuardShut(annotations, Date.now(), true) : annotations),
        ...(containers.length > 0 && { [RESTART]: restartRecord(plan.pod, containers, new Date()) }),
      },
      // The version keeps it off a label that was set meanwhile.
      ...(labels.size > 0 && {
        labels: Object.fromEntries(labels),
        resourceVersion: plan.pod.metadata?.resourceVersion,
      }),
    });
    return plan;
  });
  if (!written.some(({ write }) => write?.inTwoSteps)) return written;
  const afterLead = async (plans: typeof written, annotations: (node: string) => Record<string, string | null>) => {
    await sleep(FILES_LEAD_MS);
    return eachPod(plans, async (plan) => {
      if (plan.write?.inTwoSteps && plan.node) await patch(plan, { annotations: annotations(plan.node) });
      return plan;
    });
  };
  const refreshed = await afterLead(written, (node) => ({ [STORED]: storedRecord(node, Date.now()) }));
  return afterLead(refreshed, (node) => ({ [NODE]: node, [STORED]: null }));
}

// What the handler accepts, and what will not work as its author means it. Each is a pure function that gives warnings.

import type { Pod } from '../../functions/kubernetes/objects.ts';
import { expandAliases, type Policy } from '../../functions/node/policy.ts';
import { sourceText } from '../../functions/node/source.ts';
import type { ValueRequest } from '../../functions/pod/requests.ts';
import type { Delivery } from '../../functions/routes.ts';
import type { Variable } from './additions.ts';
import { unsteered } from './affinity.ts';
import { cannotWait } from './cannot-wait.ts';
import {
  referencesInOtherContainers,
  referencesInPaths,
  referencesInProbes,
  shellSyntaxInContainers,
  shellSyntaxInTemplates,
} from './references.ts';
import type { Workload } from './workloads.ts';

export interface Subject {
  workload: Workload;
  pod: Pod;
  requests: ValueRequest[];
  variables: Variable[];
  policy: Policy;
  delivery: Delivery;
  isWaiting: boolean;
}

const sourcesOf = ({ requests, policy }: Subject): ValueRequest[] =>
  requests.map((request) => ({ ...request, sources: expandAliases(policy, request.sources) }));

function podLabelGate(subject: Subject): string[] {
  const asked = new Set(sourcesOf(subject).flatMap(({ sources }) => sources.map(sourceText)));
  const copied = subject.pod.spec.nodeName ? [] : subject.policy.podLabels.filter((label) => asked.has(label));
  return copied.map(
    (label) =>
      `the pod label ${label} needs the feature gate PodTopologyLabelsAdmission, which is on by default from Kubernetes 1.35`,
  );
}

const PITFALLS: ((subject: Subject) => string[])[] = [
  (subject) => unsteered(subject.workload.spec, sourcesOf(subject)),
  podLabelGate,
  shellSyntaxInTemplates,
  shellSyntaxInContainers,
  referencesInProbes,
  referencesInPaths,
  referencesInOtherContainers,
  cannotWait,
];

export const pitfallsOf = (subject: Subject): string[] => PITFALLS.flatMap((look) => look(subject));

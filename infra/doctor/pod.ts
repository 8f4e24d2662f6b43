import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { lookUp, type Node } from '../../functions/kubernetes/objects.ts';
import { expandAliases } from '../../functions/node/policy.ts';
import { sourceText } from '../../functions/node/source.ts';
import { NodeView } from '../../functions/node/view.ts';
import { CONTAINERS, INJECTED, MISSING, NODE, splitList, VALUE_PREFIX } from '../../functions/pod/annotations.ts';
import { hasOurValue, isOurEntry } from '../../functions/pod/entries.ts';
import type { ValueRequest } from '../../functions/pod/requests.ts';
import { appliedRules } from '../../functions/pod/rules.ts';
import { readInjectionSpec } from '../../functions/pod/spec.ts';
import { workloadsIn } from '../explain/workloads.ts';
import type { Kube } from '../kube/client.ts';
import { allContainers, resolveVariables } from '../kube/environment.ts';
import { nodePath } from '../kube/paths.ts';
import { type PodFacts, schedulerMessage, whyLeftOut, wiringOfPod } from '../pods/state.ts';
import { surveyor } from '../pods/survey.ts';

export interface PodStory {
  namespace: string;
  name: string;
  rules: string[];
  /** A file stands by its name. */
  variables: {
    variable: string;
    value: string | null;
    why: string;
    rule?: string | undefined;
    containers?: string[];
  }[];
  notes: string[];
}

/** Why each of a pod's variables holds what it does. */
export async function tellPod(kube: Kube, pod: V1Pod, facts: PodFacts): Promise<PodStory> {
  const { namespace = '', name = '', annotations } = pod.metadata ?? {};
  const nodeName = pod.spec?.nodeName;
  const injection = readInjectionSpec(pod.metadata);
  const node = nodeName ? await kube.find<Node>(nodePath(nodeName)) : undefined;
  const view = node && new NodeView(node, facts.policy);
  const injected = new Set([...splitList(lookUp(annotations, INJECTED)), ...wiringOfPod(pod).names]);
  const missing = new Set(splitList(lookUp(annotations, MISSING)));

  const { troubles, detail } = await surveyor(kube, facts)(pod);

  function why(request: ValueRequest): string {
    const sources = request.sources.map(sourceText).join(', ');
    if (!injected.has(request.name)) {
      return whyLeftOut(pod, facts)
        ? `it is not set: the webhook does not serve the namespace ${namespace}, since ${whyLeftOut(pod, facts)}`
        : 'it is not set: the pod was created without the webhook, or the annotation was added later. Recreate the pod';
    }
    if (!nodeName) return `the pod has no node yet. ${schedulerMessage(pod)}`.trim();
    if (troubles.waiting) return `the pod is waiting: ${troubles.waiting}`;
    if (lookUp(annotations, NODE) !== nodeName)
      return `${troubles.unserved ?? 'it was never read'}. Run "node-labels repair ${name} -n ${namespace}"`;
    if (missing.has(`${request.name}=withheld`)) return `the cluster's policy withholds a source among ${sources}`;
    if (missing.has(`${request.name}=too-large`))
      return "it is over 16 KiB, has a NUL, or does not fit in the pod's annotations";
    if (request.template)
      return `${request.variable ? 'a template' : 'a file'}, filled in from ${[...new Set(request.template.inputs)].join(', ') || 'nothing'}`;
    if (!missing.has(`${request.name}=absent`))
      return lookUp(annotations, VALUE_PREFIX + request.name)
        ? `read from ${nodeName}`
        : `${nodeName} has it, and it is empty there`;
    if (request.filters.length > 0)
      return `${nodeName} did not have ${sources} when the pod was bound, or a filter found no such part`;
    const hasItNow = expandAliases(facts.policy, request.sources).some((source) => view?.find(source) !== undefined);
    return `${nodeName} did not have ${sources} when the pod was bound${hasItNow ? `. It has now: recreate the pod, or run "node-labels repair ${name} -n ${namespace} --refresh"` : ''}`;
  }

  /** One row for the containers that get our value, and one for each that sets the variable itself. */
  function rowsFor(request: ValueRequest): PodStory['variables'] {
    const { variable = request.name, rule } = request;
    const entryIn = ({ env }: V1Container) => env?.findLast((entry) => entry.name === request.variable);
    const isOurs = (container: V1Container) => isOurEntry(entryIn(container) ?? { name: '' });
    const own = allContainers(pod).filter((container) => entryIn(container) && !isOurs(container));
    const containers = allContainers(pod)
      .filter(isOurs)
      .map((container) => container.name);
    const ours = {
      variable,
      value: injected.has(request.name) ? (lookUp(annotations, VALUE_PREFIX + request.name) ?? '') : null,
      why: `${own.length > 0 ? `in ${containers.join(', ')}: ` : ''}${why(request)}${rule ? ` (asked for by the rule ${rule})` : ''}`,
      rule,
      containers,
    };
    const theirs = own.map((container) => ({
      variable,
      value: resolveVariables(pod, container).get(variable) ?? null,
      why: container.env?.some((entry) => entry.name === variable && hasOurValue(entry))
        ? `in ${container.name}: joined with what the container or another webhook gives it. Our part: ${why(request)}`
        : `the container ${container.name} sets it itself${rule ? `, which wins over the rule ${rule}` : ''}`,
      containers: [container.name],
    }));
    return own.length > 0 && containers.length === 0 ? theirs : [ours, ...theirs];
  }

  const unserved = injected.size > 0 ? allContainers(pod).filter(({ env }) => !env?.some(hasOurValue)) : [];
  const mistakes = workloadsIn({ file: '', object: { ...pod, apiVersion: 'v1', kind: 'Pod' } })[0]?.mistakes ?? [];
  const mayBeMisplaced = mistakes.length === 0 && pod.metadata?.ownerReferences?.length;
  const asksNothing = `it asks for nothing${mayBeMisplaced ? ": a workload's annotations belong on its pod template" : ''}`;
  return {
    namespace,
    name,
    rules: appliedRules(annotations),
    variables: (injection?.requests ?? []).flatMap(rowsFor),
    notes: [
      ...(injection ? [...injection.warnings, ...injection.impossible] : [troubles.unserved ? detail : asksNothing]),
      ...[troubles.restart, troubles.stale].flatMap((note) => note ?? []),
      ...mistakes,
      ...unserved.map((container) => `the container ${container.name} has none of the variables: see ${CONTAINERS}`),
    ],
  };
}

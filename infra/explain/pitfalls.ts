// What the handler accepts, and what will not work as its author means it. Each is a pure function that gives warnings.

import type { Pod } from '../../functions/kubernetes/objects.ts';
import { quote } from '../../functions/kubernetes/validation.ts';
import { expandAliases, type Policy } from '../../functions/node/policy.ts';
import { sourceText } from '../../functions/node/source.ts';
import { referencesIn } from '../../functions/pod/entries.ts';
import type { ValueRequest } from '../../functions/pod/requests.ts';
import type { Delivery } from '../../functions/routes.ts';
import { dig } from '../files.ts';
import type { Variable } from './additions.ts';
import { unsteered } from './affinity.ts';
import { cannotWait } from './cannot-wait.ts';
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

const listAt = (holder: unknown, ...path: string[]): unknown[] => [dig(holder, ...path) ?? []].flat();
const textsAt = (holder: unknown, ...path: string[]): string[] =>
  listAt(holder, ...path).filter((each) => typeof each === 'string');

export const containersIn = (spec: unknown): unknown[] =>
  ['initContainers', 'containers'].flatMap((field) => listAt(spec, field));

/** Runs a check on each container, with the variables that it gets from us. */
const inEachContainer =
  (look: (container: unknown, ours: ReadonlySet<string>) => string[]) =>
  ({ workload, variables }: Subject): string[] => {
    const byContainer = Map.groupBy(variables, ({ container }) => container);
    return containersIn(workload.spec).flatMap((container) => {
      const name = String(dig(container, 'name'));
      const ours = new Set(byContainer.get(name)?.map(({ variable }) => variable));
      return look(container, ours).map((text) => `in the container ${quote(name)}, ${text}`);
    });
  };

/** The references in a shell's spelling, such as ${ZONE} or $ZONE, to one of those variables. */
const shellReferences = (text: string, ours: ReadonlySet<string>): string[] =>
  [...text.matchAll(/\$\$|\$\{(\w+)\}|\$(\w+)/g)].flatMap(([whole, braced, name = braced]) =>
    name && ours.has(name) ? `${whole} is not filled in, since no shell reads it: write $(${name})` : [],
  );

/** A file is left out: the program that reads it may fill such a reference in. */
function shellSyntaxInTemplates({ requests }: Subject): string[] {
  const inputs = new Set(requests.flatMap(({ variable, template }) => (!template && variable) || []));
  return requests.flatMap(({ name, variable, template }) =>
    (variable ? (template?.texts ?? []) : [])
      .flatMap((text) => shellReferences(text, inputs))
      .map((text) => `in the template ${quote(name)}, ${text}`),
  );
}

const SHELL = /(?:^|[/\\])(?:(?:ba|a|da|z|k|fi|pw)?sh|powershell|cmd|envsubst)(?:\.exe)?$/i;

const shellSyntaxInContainers = inEachContainer((container, ours) => {
  const command = textsAt(container, 'command');
  const words = [...command, ...textsAt(container, 'args')];
  // With no command, the image's own may be a shell.
  const hasShell =
    words.some((word) => SHELL.test(word)) || (command.length === 0 && /^-[a-z]*c$/.test(words[0] ?? ''));
  const values = listAt(container, 'env').flatMap((entry) => textsAt(entry, 'value'));
  return [...(hasShell ? [] : words), ...values].flatMap((text) => shellReferences(text, ours));
});

const HANDLERS = [
  ['startupProbe'],
  ['readinessProbe'],
  ['livenessProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

const referencesInProbes = inEachContainer((container, ours) =>
  HANDLERS.flatMap((path) => {
    const handler = dig(container, ...path);
    const texts = [
      ...textsAt(handler, 'exec', 'command'),
      ...['path', 'host'].flatMap((field) => textsAt(handler, 'httpGet', field)),
      ...listAt(handler, 'httpGet', 'httpHeaders').flatMap((header) => textsAt(header, 'value')),
    ];
    return texts
      .flatMap(referencesIn)
      .filter((name) => ours.has(name))
      .map(
        (name) =>
          `the kubelet does not fill in $(${name}) for a ${path.at(-1)}${path.length > 1 ? ' hook' : ''}: run a command by sh -c, with "$${name}"`,
      );
  }),
);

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
  cannotWait,
];

export const pitfallsOf = (subject: Subject): string[] => PITFALLS.flatMap((look) => look(subject));

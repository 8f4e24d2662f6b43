import { lookUp, type Metadata, type TextMap } from '../kubernetes/objects.ts';
import {
  CONTAINERS,
  DEFAULT_PREFIX,
  FILE_PREFIX,
  MIRROR,
  MOUNT_PATH,
  ON_OUTAGE,
  quote,
  REQUEST_PREFIX,
  REQUIRED,
  splitList,
  TEMPLATE_PREFIX,
  variableOf,
  wordIn,
} from './annotations.ts';
import { isDeliverable } from './budget.ts';
import { readMountPath } from './mount-path.ts';
import type { OnOutage } from './outage.ts';
import { readRequests, type ValueRequest } from './requests.ts';
import { readRecord, ruleOf } from './rules.ts';

/** All that a pod's annotations ask of us. */
export interface InjectionSpec {
  /** The valid requests, sorted by variable, and then the files. */
  requests: ValueRequest[];
  /** Empty means all. */
  containers: Set<string>;
  mountPath: string | undefined;
  onOutage: OnOutage | undefined;
  warnings: string[];
  /** Why a required name can never have a value, for each that cannot. */
  impossible: string[];
}

const withPrefix = (annotations: TextMap, prefix: string): [name: string, text: string][] =>
  Object.entries(annotations).flatMap(([key, text]) =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), text]] : [],
  );

/** Undefined for a pod that we leave alone. A name counts in any spelling that gives the same variable. */
export function readInjectionSpec(metadata: Metadata | null | undefined): InjectionSpec | undefined {
  const annotations = metadata?.annotations;
  if (!annotations || lookUp(annotations, MIRROR) !== undefined) return undefined;
  const asked = {
    requests: withPrefix(annotations, REQUEST_PREFIX),
    templates: withPrefix(annotations, TEMPLATE_PREFIX),
    files: withPrefix(annotations, FILE_PREFIX),
  };
  const required = splitList(lookUp(annotations, REQUIRED));
  if (Object.values(asked).every(({ length }) => length === 0) && required.length === 0) return undefined;

  const [warnings, pathWarnings]: [string[], string[]] = [[], []];
  const mountPath = readMountPath(lookUp(annotations, MOUNT_PATH), pathWarnings);
  const { valid, skipped } = readRequests(asked, mountPath !== undefined, warnings);
  const find = <Found>(map: ReadonlyMap<string, Found>, name: string) =>
    map.get(`/${name}`) ?? map.get(variableOf(name));
  const fromRules = readRecord(annotations);
  const impossible: string[] = [];
  for (const name of new Set(required)) {
    const [request, problem] = [find(valid, name), find(skipped, name)];
    if (request?.required) continue;
    const inputs = request?.template?.inputs.map((variable) => valid.get(variable)) ?? [];
    for (const each of [request, ...inputs].filter((found) => found !== undefined)) {
      each.required = true;
      each.requiredBy ??= fromRules.get(`required:${name}`);
    }
    if (request) continue;
    impossible.push(
      problem
        ? `${quote(name)} is required, but its request is skipped: ${problem}`
        : `${quote(name)} is required, but nothing asks for it: add its request, or take it out of ${REQUIRED}`,
    );
  }
  for (const [name, text] of withPrefix(annotations, DEFAULT_PREFIX)) {
    const request = find(valid, name);
    if (!request && find(skipped, name)) continue;
    const problem = request ? takeDefault(request, name, text) : 'nothing asks for that name';
    if (problem) warnings.push(`the default for ${quote(name)} is ignored: ${problem}`);
  }
  for (const request of valid.values()) request.rule = ruleOf(fromRules, request);
  warnings.push(...pathWarnings);
  return {
    requests: [...valid.values()],
    containers: new Set(splitList(lookUp(annotations, CONTAINERS))),
    mountPath,
    onOutage: readOnOutage(lookUp(annotations, ON_OUTAGE), warnings),
    warnings,
    impossible,
  };
}

function readOnOutage(text: string | undefined, warnings: string[]): OnOutage | undefined {
  const word = wordIn(text, 'wait', 'start');
  if (!word && text?.trim()) warnings.push(`${ON_OUTAGE} is ignored: ${quote(text)} is neither wait nor start`);
  return word;
}

/** Gives what is wrong with it, if anything. Of two defaults, the one spelt like the request holds. */
function takeDefault(request: ValueRequest, name: string, text: string): string | undefined {
  if (request.required) return 'a required name takes no default: remove one of the two';
  if (!isDeliverable(text)) return 'it is over 16 KiB, or has a NUL';
  const isSecond = request.default !== undefined;
  if (!isSecond || name === request.name) request.default = text;
  return isSecond ? `${request.variable ?? name} has two defaults: keep one` : undefined;
}

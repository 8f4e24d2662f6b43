// What a pod says. The first two are node-labels-exporter's, so that its users' manifests work unchanged.
export const REQUEST_PREFIX = 'injector.node-labels-exporter.sinextra.dev/';
export const CONTAINERS = 'node-labels-exporter.sinextra.dev/containers';
export const DEFAULT_PREFIX = 'default.node-labels/';
export const TEMPLATE_PREFIX = 'template.node-labels/';
export const FILE_PREFIX = 'file.node-labels/';
/** An annotation under any of these asks for a value. */
export const ASKING_PREFIXES = [REQUEST_PREFIX, TEMPLATE_PREFIX, FILE_PREFIX];
export const SKIP_RULES = 'node-labels/skip-rules';
export const REQUIRED = 'node-labels/required';
export const MOUNT_PATH = 'node-labels/mount-path';
export const ON_OUTAGE = 'node-labels/on-outage';
/** Marks `doctor`'s dry run. Its text may be the UID that the pod's node should have. */
export const PROBE = 'node-labels/probe';
/** The warnings by which a probe is answered. The caller's name shows that a rotation has taken. */
export const PROBE_NOTES = {
  caller: 'the caller is',
  sameNode: "the node's UID is right",
  otherNode: "the node's UID is wrong",
};

// What we write.
export const VALUE_PREFIX = 'value.node-labels/';
export const INJECTED = 'node-labels/injected';
export const NODE = 'node-labels/node';
export const MISSING = 'node-labels/missing';
/** "NODE TIME": that node's values were written then, and the guard is yet to be opened. */
export const STORED = 'node-labels/stored';
/** The names of the rules that were applied. */
export const RULES = 'node-labels/rules';
/** "KIND:NAME=RULE,…": which of the pod's annotations came from which rule. */
export const FROM_RULES = 'node-labels/from-rules';
/** Why a pod's guard is still shut. */
export const WAITING = 'node-labels/waiting';
/** Written by `repair`: which containers had started before the values were written. */
export const RESTART = 'node-labels/restart';
/** A label, by which the API server picks the pods whose status reports it sends. */
export const GUARDED_LABEL = 'node-labels/guarded';
/** Reads NODE, in the containers of a pod that waits for its values. */
export const GUARD_VARIABLE = 'NODE_LABELS_NODE';

/** The kubelet's copy of a static pod. Changing it would change nothing that runs. */
export const MIRROR = 'kubernetes.io/config.mirror';

const RECORDS = new Set([INJECTED, NODE, MISSING, STORED, WAITING, RESTART]);

export const isWrittenByUs = (key: string): boolean => key.startsWith(VALUE_PREFIX) || RECORDS.has(key);

export const variableOf = (name: string): string => name.toUpperCase().replaceAll('-', '_');

export const fieldPathOf = (key: string): string => `metadata.annotations['${key}']`;

/** The word among these that a text is, in any case and between any blanks. The webhook's match conditions read it alike. */
export function wordIn<Word extends string>(text: string | undefined, ...words: Word[]): Word | undefined {
  const typed = /^[\t-\r ]*([a-z]+)[\t-\r ]*$/i.exec(text ?? '')?.[1]?.toLowerCase();
  return words.find((word) => word === typed);
}

export const splitList = (text: string | undefined): string[] =>
  (text ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** Users' text as it goes into a message: short, on one line, and plainly a quotation. */
export const quote = (text: string): string => JSON.stringify(text.length > 70 ? `${text.slice(0, 67)}...` : text);

/** Where in a text a mistake is. */
export function placeIn(text: string, offset: number): string {
  const lines = text.slice(0, offset).split('\n');
  const character = `character ${(lines.at(-1)?.length ?? 0) + 1}`;
  return text.trimEnd().includes('\n') ? `line ${lines.length}, ${character}` : character;
}

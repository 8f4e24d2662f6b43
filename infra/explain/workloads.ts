// The pods that an object describes: by a whole template, or in an operator's resource, perhaps by their annotations alone.

import { quote } from '../../functions/kubernetes/validation.ts';
import { CONTAINERS, EXPORTER_CONTAINERS, isOurAnnotation, splitList } from '../../functions/pod/annotations.ts';
import { dig, isRecord } from '../files.ts';
import { lintAnnotations, lintPlaces, ON_NAMESPACE, seemsOurs } from './lint.ts';
import type { KubeObject, Manifest } from './objects.ts';
import { mapsIn, type Place, POD_PATHS, wrongPlaces } from './places.ts';

export interface Workload {
  file: string;
  kind: string;
  namespace: string | null;
  name: string;
  /** Where its pods' annotations are in the object. */
  path: string;
  /** Where the pod is, for naming its fields. */
  podPath: string;
  /** One object can describe several pods, or describe one in a place that nobody would guess. */
  namesPath: boolean;
  annotations: unknown;
  labels: unknown;
  spec: unknown;
  mistakes: string[];
  warnings: string[];
}

type Found = Omit<Workload, 'file' | 'kind' | 'namespace' | 'name'>;

/** Stands for the containers that an operator makes up by itself. */
const ANY_CONTAINER = '*';

const isCustom = ({ apiVersion }: KubeObject): boolean => {
  const [group = ''] = String(apiVersion).split('/');
  return group.includes('.') && !/^(?:rbac\.authorization|networking|storage)\.k8s\.io$/.test(group);
};

/** An operator names the containers that have no name. */
function withNames(spec: unknown, { apiVersion }: KubeObject): unknown {
  const containers = dig(spec, 'containers');
  if (!isRecord(spec) || !Array.isArray(containers)) return spec;
  const knative = (index: number) => (containers.length > 1 ? `user-container-${index}` : 'user-container');
  const nameOf = String(apiVersion).startsWith('serving.knative.dev/') ? knative : (index: number) => `#${index}`;
  return {
    ...spec,
    containers: containers.map((each, index) =>
      isRecord(each) && !each.name ? { ...each, name: nameOf(index) } : each,
    ),
  };
}

function fromTemplate(object: KubeObject, podPath: string[], elsewhere: string[][]): Found {
  const path = [...podPath, 'metadata', 'annotations'];
  const [annotations, labels, spec] = [path, [...podPath, 'metadata', 'labels'], [...podPath, 'spec']].map((each) =>
    dig(object, ...each),
  );
  return {
    path: path.join('.'),
    podPath: podPath.join('.'),
    namesPath: isCustom(object) && podPath.join('.') !== 'spec.template',
    annotations,
    labels,
    spec: isCustom(object) ? withNames(spec, object) : spec,
    mistakes: [
      ...lintPlaces(object, [...wrongPlaces(podPath), ...elsewhere], path),
      ...lintAnnotations(annotations, spec),
    ],
    warnings: [],
  };
}

function fromAnnotations(object: KubeObject, { path, map }: Place): Found {
  const nothing = {
    path: path.join('.'),
    podPath: '',
    namesPath: true,
    annotations: {},
    labels: {},
    spec: {},
    mistakes: [],
    warnings: [],
  };
  const key = quote(Object.keys(map).find(seemsOurs) ?? '');
  if (object.kind === 'Namespace') return { ...nothing, mistakes: [`${key} ${ON_NAMESPACE}`] };
  if (!isCustom(object))
    return { ...nothing, warnings: [`${key} does nothing on a ${object.kind}, which has no pods`] };
  if (/labels$/i.test(path.at(-1) ?? ''))
    return { ...nothing, mistakes: [`${key} does nothing as a label: make it an annotation`] };
  const listed = splitList(String(map[CONTAINERS] ?? map[EXPORTER_CONTAINERS] ?? ''));
  return {
    ...nothing,
    annotations: map,
    labels: dig(object, ...path.slice(0, -1), 'labels'),
    spec: { containers: (listed.length > 0 ? listed : [ANY_CONTAINER]).map((name) => ({ name })) },
    mistakes: lintAnnotations(map, undefined),
    warnings:
      path[0] === 'metadata'
        ? ["these are the resource's own annotations, which reach its pods only if its operator copies them"]
        : [],
  };
}

export function workloadsIn({ file, object }: Manifest): Workload[] {
  const { kind } = object;
  const maps = kind === 'CustomResourceDefinition' ? [] : [...mapsIn(object)];
  const builtIn = isCustom(object) ? undefined : POD_PATHS.get(kind);
  // The top of a custom resource is not a pod, even where it has containers.
  const templates = builtIn
    ? [builtIn]
    : maps.flatMap(({ path, map }) => (path.length > 0 && Array.isArray(dig(map, 'spec', 'containers')) ? [path] : []));
  const covered = new Set(templates.flatMap(wrongPlaces).map((path) => path.join('\0')));
  const others = maps.filter(({ path, map }) => {
    // A near miss counts only where annotations are expected: in a selector it may be anyone's label.
    const isOurs = /annotations$/i.test(path.at(-1) ?? '') ? seemsOurs : isOurAnnotation;
    return !covered.has(path.join('\0')) && Object.keys(map).some(isOurs);
  });
  const found = builtIn
    ? [
        fromTemplate(
          object,
          builtIn,
          others.map(({ path }) => path),
        ),
      ]
    : [
        ...templates.map((path) => fromTemplate(object, path, [])),
        ...others.map((place) => fromAnnotations(object, place)),
      ];

  const [name, generateName, namespace] = ['name', 'generateName', 'namespace'].map((key) =>
    dig(object, 'metadata', key),
  );
  return found.map((each) => ({
    file,
    kind,
    namespace: namespace ? String(namespace) : null,
    name: String(name ?? generateName ?? ''),
    ...each,
  }));
}

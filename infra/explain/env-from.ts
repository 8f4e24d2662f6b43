// A variable in `env` wins over one of the same name from `envFrom`, and nothing in the pod shows that.
import * as v from 'valibot';
import { quote } from '../../functions/kubernetes/validation.ts';
import { dig, isRecord } from '../files.ts';
import type { Variable } from './additions.ts';
import type { KubeObject } from './objects.ts';

const RefSchema = v.nullish(v.object({ name: v.string() }));
const ContainerSchema = v.object({
  name: v.string(),
  envFrom: v.array(v.object({ prefix: v.nullish(v.string(), ''), configMapRef: RefSchema, secretRef: RefSchema })),
});

/** The keys of the input's ConfigMaps and Secrets, by "KIND NAMESPACE/NAME". */
export type KnownKeys = ReadonlyMap<string, ReadonlySet<string>>;

export function knownKeys(objects: KubeObject[], defaultNamespace: string): KnownKeys {
  const keysOf = (object: KubeObject) =>
    new Set([object.data, object.stringData].flatMap((map) => (isRecord(map) ? Object.keys(map) : [])));
  return new Map(
    objects
      .filter(({ kind }) => kind === 'ConfigMap' || kind === 'Secret')
      .map((object) => [
        `${object.kind} ${dig(object, 'metadata', 'namespace') ?? defaultNamespace}/${dig(object, 'metadata', 'name')}`,
        keysOf(object),
      ]),
  );
}

export function hiddenVariables(
  containers: unknown[],
  variables: Variable[],
  namespace: string,
  known: KnownKeys,
): string[] {
  const ours = Map.groupBy(
    variables.filter(({ source }) => source !== 'guard' && source !== 'composed'),
    ({ container }) => container,
  );
  return containers.flatMap((input) => {
    const { success, output: container } = v.safeParse(ContainerSchema, input);
    return (success ? container.envFrom : []).flatMap(({ prefix, configMapRef, secretRef }) => {
      const [kind, name] = configMapRef ? ['ConfigMap', configMapRef.name] : ['Secret', secretRef?.name ?? ''];
      const keys = known.get(`${kind} ${namespace}/${name}`);
      const hidden = (ours.get(String(dig(input, 'name'))) ?? [])
        .map(({ variable }) => variable)
        .filter((variable) => variable.startsWith(prefix) && (keys?.has(variable.slice(prefix.length)) ?? true));
      if (hidden.length === 0) return [];
      const place = `in the container ${quote(String(dig(input, 'name')))}, ${hidden.join(', ')}`;
      return `${place} ${keys ? 'hides the variable' : 'would hide any variable'} of that name from envFrom's ${kind} ${quote(name)}`;
    });
  });
}

import { check } from '../../functions/kubernetes/validation.ts';
import { isForCluster, type Rule } from '../../functions/registry/rules.ts';
import { type Cluster, type ClusterEntry, type Install, InstallSchema } from '../../functions/registry/schema.ts';
import type { Delivery } from '../../functions/routes.ts';
import { problemsIn } from '../errors.ts';
import { NAMESPACE } from '../manifests/names.ts';
import { DEFAULT_EXCLUDED } from '../manifests/webhook.ts';

export interface InstallOptions {
  delivery?: Delivery;
  optIn?: boolean;
  exclude?: string[];
  timeout?: number;
  paceBindings?: boolean;
  tunnel?: boolean | string;
}

/** The fields that the flags set. A tunnel that is turned off is there, as undefined. */
export function installChanges(
  { delivery, optIn, exclude, timeout, paceBindings, tunnel }: InstallOptions,
  before: Partial<Install> = {},
): NonNullable<ClusterEntry['install']> {
  return {
    ...(delivery && { delivery }),
    ...(optIn !== undefined && { optIn }),
    ...(exclude && { exclude }),
    ...(timeout && { timeoutSeconds: timeout }),
    ...(paceBindings !== undefined && { paceBindings }),
    ...(tunnel !== undefined && {
      tunnel: tunnel ? { ...before.tunnel, ...(tunnel !== true && { secret: tunnel }) } : undefined,
    }),
  };
}

/** A list of one's own replaces the default one, which is easily forgotten. */
export function exclusionWarnings({ exclude = DEFAULT_EXCLUDED }: Pick<Install, 'exclude'>): string[] {
  const lacking = ['kube-system', NAMESPACE].filter((name) => !exclude.includes(name));
  if (lacking.length === 0) return [];
  return [
    `the excluded namespaces lack ${lacking.join(' and ')}. The webhook needs the pods there, such as DNS and the network plugin, and they could then wait for the webhook: add ${lacking.length > 1 ? 'them' : 'it'} to --exclude`,
  ];
}

/** The cluster's entry, with the flags of this run on top. */
export function withFlags(cluster: Cluster, flags: InstallOptions): Cluster {
  const { value, problems } = check(
    InstallSchema,
    { ...cluster.install, ...installChanges(flags, cluster.install) },
    '',
  );
  if (problems) throw problemsIn('the options', problems);
  return { ...cluster, install: value };
}

export function deliveryProblem({ id, install, policy }: Cluster, rules: Rule[]): string | undefined {
  if (install.delivery !== 'kubelet') return undefined;
  const hasty = rules.find((rule) => rule.onOutage === 'start' && isForCluster(rule, id));
  if (hasty)
    return `rules.${hasty.name} must say "onOutage": "wait", or leave ${id} out of its clusters: under the delivery "kubelet" every pod waits`;
  if (policy.podLabels.length === 0) return undefined;
  return `clusters.${id}.policy.podLabels cannot work under the delivery "kubelet", where no label can be written: remove it, or use "guaranteed"`;
}

/** Such a rule also picks what nobody has thought of, so neither waiting nor starting is a safe default. */
export const onOutageProblems = (rules: Rule[]): string[] =>
  rules
    .filter(({ lacksOnOutage }) => lacksOnOutage)
    .map(
      ({ name }) =>
        `rules.${name} picks by exclusion alone, so it must say what its pods do in an outage: add the line "onOutage": "start", or "wait". "node-labels cluster sync" adds "start"`,
    );

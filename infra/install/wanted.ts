// The objects that a cluster should have, by its entry and its host.

import type { Snapshot } from '../cluster/snapshot.ts';
import { UserError } from '../errors.ts';
import type { Target } from '../hosts/host.ts';
import { clusterManifests, helmValues, type ManifestOptions } from '../manifests/cluster.ts';
import { secretIn, URL_SECRET_FILE, URL_SECRET_PLACEHOLDER, withSecret } from '../registry/callers.ts';
import { deliveryProblem, exclusionWarnings, onOutageProblems } from '../registry/install-options.ts';
import { clusterDir } from '../registry/secrets.ts';

/** A rule with a mistake is left out: `checkRules` names it. */
export async function wantedOptions(target: Target, snapshot?: Snapshot): Promise<ManifestOptions> {
  const { registry, cluster, host } = target;
  return {
    ...cluster.install,
    id: cluster.id,
    aks: cluster.kind === 'aks',
    rules: registry.checkRules(cluster.id).rules,
    ...(await host.manifestOptions(target, snapshot)),
  };
}

/** Throws unless all of the cluster's rules can be installed under its delivery. */
export function checkRules({ registry, cluster }: Target): void {
  const rules = registry.rules(cluster.id);
  const problem = onOutageProblems(rules)[0] ?? deliveryProblem(cluster, rules);
  if (problem) throw new UserError(problem);
}

export function checkHasSecret({ id, url }: ManifestOptions): void {
  if (secretIn(url) === URL_SECRET_PLACEHOLDER)
    throw new UserError(
      `${clusterDir(id)}/${URL_SECRET_FILE} does not hold the urlSecret of ${id}: restore it, or make a new one with "node-labels cluster rotate ${id}"`,
    );
}

/** A cluster's objects for printing. `placeholder` is set if it stands in the URL in place of the secret. */
export async function renderManifests(
  target: Target,
  { webhook, includeSecret }: { webhook: boolean; includeSecret?: boolean },
) {
  checkRules(target);
  const wanted = { ...(await wantedOptions(target)), webhook };
  // A certificate that differs each time, with its key, must not go into git.
  const isValuesOnly = Boolean(wanted.inCluster && !wanted.inCluster.certManager);
  const placeholder = secretIn(wanted.url) && !(includeSecret && webhook) ? URL_SECRET_PLACEHOLDER : undefined;
  if (placeholder) wanted.url = withSecret(wanted.url, placeholder);
  else checkHasSecret(wanted);
  return {
    items() {
      if (!isValuesOnly) return clusterManifests(wanted);
      throw new UserError(
        'a handler in the cluster needs a certificate, which no manifest may hold. Have cert-manager make it, by --cert-manager, or use "-o helm-values" or "install"',
      );
    },
    helmValues: helmValues(wanted),
    placeholder,
    warnings: exclusionWarnings(wanted),
  };
}

export type Rendered = Awaited<ReturnType<typeof renderManifests>>;

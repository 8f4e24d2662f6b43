// What the comparison of the wanted and the installed webhook means for `doctor`.

import { differences } from '../cluster/compare.ts';
import { installedOptions, installedRoute, installedRules, ruleOfEntry, type Webhook } from '../cluster/installed.ts';
import type { ManifestOptions } from '../manifests/cluster.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { withSecret } from '../registry/callers.ts';

/**
 * It goes by the installed options, which a flag of `install` may have chosen, and by the installed secret and CA, which the
 * probes test. A difference in a rule's entries costs only that rule, so it is a warning.
 */
export function judgeWebhook(
  wanted: ManifestOptions,
  installed: Webhook,
  advice: string,
): { problem?: string; warnings: string[] } {
  const options = installedOptions(installed);
  const url = withSecret(wanted.url, installedRoute(installed)?.urlSecret);
  const expected = webhookConfiguration({ ...wanted, ...options, url });
  const ruleOf = new Map(
    [...(installed.webhooks ?? []), ...(expected.webhooks ?? [])].map((entry) => [entry.name, ruleOfEntry(entry)]),
  );
  const found = differences(expected, installed).filter(({ field }) => !/^metadata|caBundle$/.test(field));

  const then = (what: string) => (wanted.inCluster ? `: ${advice}` : `. Once ${what} is deployed, ${advice}`);
  const calledRules = installedRules(installed);
  const wantedRules = installedRules(expected);
  const warnings = [...new Set(found.map(({ entry = '' }) => ruleOf.get(entry)))]
    .filter((rule) => rule !== undefined)
    .map((rule) => {
      if (!wantedRules.has(rule))
        return `the cluster still calls the rule ${rule}, which the registry no longer has for it. ${wanted.inCluster ? 'To take it out,' : 'It changes nothing:'} ${advice}`;
      if (!calledRules.has(rule)) return `the rule ${rule} is not installed, so it picks no pod${then('it')}`;
      return `the rule ${rule} is installed with other selectors or another onOutage${then('the change')}`;
    });
  if (options.delivery !== wanted.delivery)
    warnings.unshift(
      `the installed delivery is ${options.delivery}, and the registry's is ${wanted.delivery}: ${advice}, or "node-labels cluster set ${wanted.id} --delivery ${options.delivery}"`,
    );

  const first = found.find(({ entry = '' }) => !ruleOf.get(entry));
  if (!first) return { warnings };
  if (first.whole)
    return {
      problem: `it ${first.whole === 'missing' ? 'lacks the entry' : 'has the surplus entry'} ${first.entry}`,
      warnings,
    };
  return { problem: `${first.field} is not what this release installs`, warnings };
}

// Where the rules that a cluster calls are not those of the registry, and where someone seems to want one.
import { isDeepStrictEqual } from 'node:util';
import type { V1MutatingWebhook, V1MutatingWebhookConfiguration, V1Namespace } from '@kubernetes/client-node';
import { NAMESPACE_NAME_LABEL } from '../../functions/kubernetes/names.ts';
import { quote } from '../../functions/pod/annotations.ts';
import { onOutageProblems } from '../deployment/checks.ts';
import { plainUrl } from '../deployment/installation.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { isOurAnnotation, ON_NAMESPACE } from '../explain/lint.ts';
import type { Kube } from '../kube/client.ts';
import { installedDelivery, installedRules, ruleOfEntry } from '../kube/installed.ts';
import { NAMESPACES_PATH } from '../kube/paths.ts';
import { requirementsOf } from '../kube/selectors.ts';
import { MODE_LABEL } from '../manifests/names.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { type OwnedCluster, updateAdvice } from './owner.ts';

/** What a rule decides of its entries. The install options decide the rest. */
const shapeOf = ({ name, failurePolicy, matchConditions, objectSelector, namespaceSelector }: V1MutatingWebhook) => {
  const all = requirementsOf(namespaceSelector);
  const exclusion = all.findIndex(({ key, operator }) => key === NAMESPACE_NAME_LABEL && operator === 'NotIn');
  const mode = all.findIndex(({ key }) => key === MODE_LABEL);
  const namespaces = all.filter((_, index) => index !== mode && !(index === exclusion && exclusion < mode));
  return [
    name,
    failurePolicy,
    matchConditions,
    ...[namespaces, requirementsOf(objectSelector)].map(
      (list) => new Set(list.map((each) => `${each.key} ${each.operator} ${each.values ?? ''}`)),
    ),
  ];
};

export function ruleWarnings(
  registry: RegistryFile,
  { id, install, owner }: OwnedCluster,
  installed: V1MutatingWebhookConfiguration,
): string[] {
  const { rules, problems } = registry.checkRules(id);
  const wanted = webhookConfiguration({
    ...install,
    url: plainUrl(registry, { id }),
    delivery: installedDelivery(installed) ?? install.delivery,
    rules,
  });
  const shapesOf = ({ webhooks = [] }: V1MutatingWebhookConfiguration, rule: string) =>
    webhooks.filter((entry) => ruleOfEntry(entry) === rule).map(shapeOf);
  const reinstall = updateAdvice({ id, owner });
  const called = installedRules(installed);
  const gone = [...called].filter(
    (name) => !rules.some((rule) => rule.name === name) && !problems.some((text) => text.startsWith(`rules.${name}`)),
  );
  return [
    ...problems,
    ...onOutageProblems(rules),
    ...gone.map(
      (name) =>
        `the cluster still calls the rule ${name}, which the registry no longer has for it. It changes nothing: ${reinstall}`,
    ),
    ...rules.flatMap(({ name }) => {
      if (!called.has(name))
        return `the rule ${name} is not installed, so it picks no pod. Once it is deployed, ${reinstall}`;
      return isDeepStrictEqual(shapesOf(installed, name), shapesOf(wanted, name))
        ? []
        : `the rule ${name} is installed with other selectors or another onOutage. Once the change is deployed, ${reinstall}`;
    }),
  ];
}

export async function namespaceWarnings(kube: Kube): Promise<string[]> {
  const warnings: string[] = [];
  for await (const { metadata } of kube.list<V1Namespace>(NAMESPACES_PATH)) {
    const key = Object.keys(metadata?.annotations ?? {}).find(isOurAnnotation);
    if (key) warnings.push(`the namespace ${metadata?.name} has the annotation ${quote(key)}, which ${ON_NAMESPACE}`);
  }
  return warnings;
}

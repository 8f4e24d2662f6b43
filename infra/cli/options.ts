import { type Command, InvalidArgumentError, Option } from 'commander';
import { MAX_TIMEOUT_SECONDS } from '../../functions/limits.ts';
import { splitList } from '../../functions/pod/annotations.ts';

export interface DirOption {
  dir: string;
}

export const DEFAULT_DIR = '.';

export interface OutputOption {
  output: 'text' | 'json';
}
export interface DryRunOption {
  dryRun?: boolean;
}

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

/** For a flag that may also be given more than once. */
export const commaList = (text: string, earlier: string[] = []): string[] => [...earlier, ...splitList(text)];

export function absolutePath(text: string): string {
  if (/^\/[\w./-]*\w\/*$/.test(text)) return text.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be an absolute path of letters, digits, ".", "_" and "-".');
}

export function httpsUrl(text: string): string {
  if (URL.parse(text)?.protocol === 'https:') return text;
  throw new InvalidArgumentError('It must be an https:// URL.');
}

const SHARED = {
  dir: () => [new Option('--dir <dir>', 'the deployment folder, with clusters.json').default(DEFAULT_DIR, 'this one')],
  kube: () => [
    new Option('--kubeconfig <file>', 'by default KUBECONFIG, or ~/.kube/config'),
    new Option('--context <name>', "one of the kubeconfig's contexts"),
  ],
  output: () => [new Option('-o, --output <format>', 'what to print').choices(['text', 'json']).default('text')],
  dryRun: () => [new Option('--dry-run', 'show what would happen, and change nothing')],
  route: () => [
    new Option(
      '--api-server <url>',
      'a publicly trusted URL of the API server; without one it is reached by a VPC service',
    ),
    new Option('--vpc-service <uuid>', 'the ID of that VPC service'),
    new Option('--access-client-id <id>', "the Access service token's ID, if the URL is a tunnel's public hostname"),
    new Option('--context <name>', 'the kubeconfig context to use for this cluster'),
  ],
  install: () => [
    new Option('--opt-in', 'call only for the namespaces whose node-labels/mode is on or strict'),
    new Option('--no-opt-in', 'call for all that are not off'),
    new Option(
      '--exclude <namespaces>',
      'never call for these, in place of kube-system,kube-node-lease,node-labels',
    ).argParser(commaList),
    new Option('--timeout <seconds>', "the webhook's timeout").argParser(wholeNumber(1, MAX_TIMEOUT_SECONDS)),
    new Option('--pace-bindings', "queue bindings before the webhook's timeout starts, for a very fast scheduler"),
    new Option('--no-pace-bindings', 'leave them to the scheduler'),
    new Option('--tunnel [secret]', 'run cloudflared, with its token from that Secret (default: cloudflared)'),
    new Option('--no-tunnel', 'do not run cloudflared'),
  ],
  caller: () => [
    new Option('--certificate <file>', 'pin this client certificate instead of making one'),
    new Option('--jwt-issuer <iss>', "a jwt caller's issuer"),
    new Option('--jwt-subject <sub>', 'its subject'),
    new Option('--jwt-audience <aud>', "its audience (default: the webhook's URL)"),
    new Option('--jwt-keys <file|url>', 'its key set, as "kubectl get --raw /openid/v1/jwks" prints it'),
  ],
};

/** Adds the options that several commands have. */
export function sharing(command: Command, ...names: (keyof typeof SHARED)[]): Command {
  for (const option of names.flatMap((name) => SHARED[name]())) command.addOption(option);
  return command;
}

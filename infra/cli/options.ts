import { type Command, InvalidArgumentError, Option } from 'commander';

export interface DirOption {
  dir: string;
}
export interface OutputOption {
  output: 'text' | 'json';
}
export interface DryRunOption {
  dryRun?: boolean;
}

const SHARED = {
  dir: () => [new Option('--dir <dir>', 'the deployment folder, with clusters.json').default('.', 'this one')],
  kube: () => [
    new Option('--kubeconfig <file>', 'by default KUBECONFIG, or ~/.kube/config'),
    new Option('--context <name>', "one of the kubeconfig's contexts"),
  ],
  output: () => [new Option('-o, --output <format>', 'what to print').choices(['text', 'json']).default('text')],
  dryRun: () => [new Option('--dry-run', 'show what would happen, and change nothing')],
};

/** Adds the options that several commands have. */
export function sharing(command: Command, ...names: (keyof typeof SHARED)[]): Command {
  for (const option of names.flatMap((name) => SHARED[name]())) command.addOption(option);
  return command;
}

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

import { print } from './output.ts';

/** How an operator runs us in a deployment folder. */
export const COMMAND = 'npx node-labels';

/** What to do, and then the commands that do it. */
export type Step = string[];

export const deployStep = (withSecrets: boolean): Step =>
  withSecrets
    ? ['Deploy from this machine, which has the new secret. Then commit and merge.', `${COMMAND} deploy --with-secrets`]
    : ['Deploy: commit and merge, or from this machine:', `${COMMAND} deploy`];

export function printSteps(title: string, steps: Step[]): void {
  print(`\n${title}`);
  for (const [index, [text, ...commands]] of steps.entries()) {
    print(`\n${index + 1}. ${text}`);
    for (const line of commands.flatMap((command) => command.split('\n'))) print(line && `     ${line}`);
  }
}

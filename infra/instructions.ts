// What is left for the operator to do after a command.

/** How an operator runs us in a deployment folder. */
export const COMMAND = 'npx node-labels';

/** What to do, and then the commands that do it. */
export type Instruction = string[];

export const sentence = (clause: string): string => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

export const deployInstruction = (withSecrets: boolean): Instruction =>
  withSecrets
    ? ['Deploy from this machine, which has the new secret. Then commit and merge.', `${COMMAND} deploy --with-secrets`]
    : ['Deploy: commit and merge, or from this machine:', `${COMMAND} deploy`];

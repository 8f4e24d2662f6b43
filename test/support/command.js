import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect } from 'vitest';
import { PACKAGE_ROOT } from '../../infra/launcher/launch.js';

export const LAUNCHER = path.join(PACKAGE_ROOT, 'infra/launcher/node-labels.js');

/** `output` fills as the program prints, and `ended` gives it with the exit status. */
export function start(program, args, { cwd, env, input = '' } = {}) {
  // No test may reach the cluster of whoever runs it.
  const child = spawn(program, args, { cwd, env: { ...process.env, KUBECONFIG: '/nonexistent', ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of Object.keys(output)) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

export const run = (program, args, options) => start(program, args, options).ended;

/** Runs `node-labels` as a user does. */
export const cli = (args, options) => run(process.execPath, [LAUNCHER, ...args], options);

/** The result, if the program succeeded. */
export async function ok(running) {
  const result = await running;
  if (result.status !== 0) throw new Error(`exit status ${result.status}\n${result.stdout}\n${result.stderr}`);
  return result;
}

/** What a command that fails as it should gives: one message, and no stack trace. */
export const refusal = (text) => ({
  status: 1,
  stderr: expect.toSatisfy((all) => all.includes(text) && !/\n +at /.test(all), text),
});

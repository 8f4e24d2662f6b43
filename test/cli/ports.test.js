import { expect, test } from 'vitest';
import { freePort } from '../../infra/sandbox/ports.ts';
import { ok, run } from '../support/command.js';

test('a port that one process has picked, and does not listen on yet, is not picked by another', async () => {
  const port = await freePort();
  const script = `
    const { freePort } = await import('./infra/sandbox/ports.ts');
    const { random } = Math;
    const draws = [${(port + 0.5 - 10_000) / 20_000}];
    Math.random = () => draws.pop() ?? random();
    console.log(await freePort());`;
  const { stdout } = await ok(run(process.execPath, ['--input-type=module', '-e', script]));
  expect(Number(stdout)).toBeGreaterThanOrEqual(10_000);
  expect(Number(stdout)).not.toBe(port);
});

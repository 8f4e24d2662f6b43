import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../infra/sandbox/ports.ts';
import { waitFor } from '../../infra/wait.ts';
import { ok, run, start } from '../support/command.js';
import { Operator, SERVICE_ID } from '../support/deployment.js';
import { readJson, scratch } from '../support/files.js';

const QUIET = { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', CLOUDFLARE_CF_FETCH_ENABLED: 'false' };
const git = (cwd, ...args) =>
  ok(run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd }));

/** The checkout as it is now, committed, and then used as a deployment folder. */
let checkout;
beforeAll(async () => {
  checkout = new Operator();
  const files = (await git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).stdout.split('\0');
  for (const file of files.filter(fs.existsSync)) fs.cpSync(file, path.join(checkout.dir, file));
  for (const step of [['init'], ['add', '.'], ['commit', '-m', 'All']]) await git(checkout.dir, ...step);
  await checkout.ok('init', '--url', 'https://labels.example.com');
  await checkout.ok('cluster', 'add', 'prod');
});

async function pack() {
  const dir = scratch();
  const [{ filename, files }] = JSON.parse(
    (await ok(run('npm', ['pack', '--json', '--pack-destination', dir], { cwd: checkout.dir }))).stdout,
  );
  return { file: path.join(dir, filename), names: files.map((file) => file.path) };
}

test('a checkout is a deployment folder too', async () => {
  expect(checkout.wrangler.main).toBe('functions/index.ts');
  expect(checkout.read('package.json')).toBe(fs.readFileSync('package.json', 'utf8'));
  const link = path.join(checkout.dir, 'node_modules');
  fs.symlinkSync(path.resolve('node_modules'), link);
  onTestFinished(() => fs.unlinkSync(link));
  expect((await checkout.ok('deploy', '--dry-run')).stdout).toContain('for 1 cluster');
});

test('the package holds no tests and no secrets, even when packed from a deployment folder', async () => {
  const { file, names } = await pack();
  expect(names).toEqual(
    expect.arrayContaining(['infra/chart/templates/webhook.yaml', 'examples/kafka.yaml', 'LICENSE']),
  );
  expect(names.filter((name) => /^(test|secrets)\/|\.test\.|\.dev\.vars/.test(name))).toEqual([]);
  const { stdout: contents } = await ok(run('tar', ['-xzOf', file]));
  for (const secret of [checkout.read('secrets/prod/token'), checkout.read('.dev.vars').split('\n')[1]])
    expect(contents).not.toContain(secret);
});

/** The other packages, as the first install left them: unpacking them again would take half a minute. */
let packages;

test.each([
  ['npm pack', async () => (await pack()).file],
  ['a git URL', () => `git+file://${checkout.dir}`],
])(
  'installed from %s in an empty folder, the commands and plain wrangler work',
  async (_name, source) => {
    const cwd = scratch();
    if (packages) {
      fs.rmSync(path.join(packages, 'node-labels-injector'), { recursive: true });
      fs.renameSync(packages, path.join(cwd, 'node_modules'));
    }
    packages = path.join(cwd, 'node_modules');
    await ok(run('npm', ['install', '--prefix', '.', '--prefer-offline', '--no-audit', await source()], { cwd }));
    const npx = (...args) => ok(run('npx', ['--no', '--', ...args], { cwd, env: QUIET }));
    const installed = readJson(cwd, 'package.json');
    await npx('node-labels', 'init', '--url', 'https://mine.example.com');
    expect(readJson(cwd, 'package.json')).toEqual(installed);
    expect(new Operator(cwd).wrangler.routes).toEqual([{ pattern: 'mine.example.com', custom_domain: true }]);
    await npx('node-labels', 'cluster', 'add', 'prod', '--vpc-service', SERVICE_ID);
    expect((await npx('node-labels', 'deploy', '--dry-run')).stderr).toContain('VPC_PROD');
    expect((await npx('wrangler', 'deploy', '--dry-run')).stdout).toContain('VPC_PROD');
    expect(
      (await npx('node-labels', 'explain', 'node_modules/node-labels-injector/examples/kafka.yaml')).stdout,
    ).toContain('KAFKA_BROKER_RACK');
    expect((await npx('node-labels', 'demo')).stdout).toContain('ZONE=pve-2');

    const port = await freePort();
    const flags = ['--local', '--ip=127.0.0.1', `--port=${port}`, `--inspector-port=${await freePort()}`];
    const dev = start(path.join(cwd, 'node_modules/.bin/wrangler'), ['dev', ...flags], { cwd, env: QUIET });
    onTestFinished(() => dev.child.kill() && dev.ended);
    const { keys } = await waitFor('wrangler dev', async () =>
      (await fetch(`http://127.0.0.1:${port}/.well-known/jwks.json`)).json(),
    );
    expect(keys).toMatchObject(readJson(cwd, 'clusters.json').signing.keys);
  },
  400_000,
);

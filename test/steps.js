// What the npm scripts run, once the launcher has found a recent Node. Further arguments go to the last step.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { PACKAGE_ROOT } from '../infra/launcher/launch.js';

const [task, ...extra] = process.argv.slice(2);
const vitest = (...projects) => ['vitest', 'run', ...projects.map((name) => `--project=${name}`), ...extra];

const TASKS = {
  format: [['biome', 'check', '--write']],
  test: [
    ['biome', 'check', '--error-on-warnings'],
    ['tsc', '-p', 'functions'],
    ['tsc', '-p', '.'],
    vitest('worker', 'cli', 'cluster'),
  ],
  kubelet: [[process.execPath, 'test/kubelet/isolate.js', ...vitest('kubelet')]],
};

const PATH = [path.join(PACKAGE_ROOT, 'node_modules/.bin'), process.env.PATH].join(path.delimiter);
for (const [program, ...args] of TASKS[task]) {
  console.error(`> ${[path.basename(program), ...args].join(' ')}`);
  const { status } = spawnSync(program, args, { cwd: PACKAGE_ROOT, stdio: 'inherit', env: { ...process.env, PATH } });
  if (status !== 0) process.exit(status ?? 1);
}

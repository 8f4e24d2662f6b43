import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import path from 'node:path';
import { UserError } from './errors.ts';

const WRANGLER = path.join(
  path.dirname(createRequire(import.meta.url).resolve('wrangler/package.json')),
  'wrangler-dist/cli.js',
);

/** Runs the wrangler that this package depends on. Its output goes to standard error, or if quiet, into the error. */
export async function wrangler(
  args: string[],
  { cwd, quiet = false }: { cwd: string; quiet?: boolean },
): Promise<void> {
  const child = spawn(process.execPath, ['--no-warnings', WRANGLER, ...args], {
    cwd,
    // The banner comes with a check for updates, which calls out.
    env: { WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true', ...process.env },
    stdio: quiet ? ['ignore', 'ignore', 'pipe'] : ['inherit', process.stderr, process.stderr],
  });
  let complaint = '';
  child.stderr?.on('data', (chunk) => {
    complaint += chunk;
  });
  const [code] = await once(child, 'close');
  if (code !== 0) throw new UserError(`wrangler ${args[0]} failed${complaint && `:\n${complaint.trim()}`}`);
}

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MissingProgram } from '../../infra/launcher/programs.js';
import { buildBundle } from '../../infra/sandbox/bundle.ts';
import { controlPlanePrograms } from '../../infra/sandbox/programs.ts';

let prepared;

async function prepare() {
  const bundle = await buildBundle();
  try {
    return { bundle, programs: controlPlanePrograms() };
  } catch (error) {
    if (!(error instanceof MissingProgram) || process.env.CI === 'true') throw error;
    const warn = () =>
      console.error(`\n${'!'.repeat(80)}\nTHE CLUSTER TESTS ARE SKIPPED: ${error.message}\n${'!'.repeat(80)}\n`);
    warn();
    process.on('exit', warn);
    return { bundle, programs: null };
  }
}

export default async function setup(project) {
  prepared ??= prepare();
  for (const [name, value] of Object.entries(await prepared)) project.provide(name, value);
  const scratchRoot = fs.mkdtempSync(path.join(os.tmpdir(), 'node-labels-test-'));
  project.provide('scratchRoot', scratchRoot);
  return () => fs.rmSync(scratchRoot, { recursive: true, force: true });
}

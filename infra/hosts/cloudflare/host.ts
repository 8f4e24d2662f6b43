import type { Host } from '../host.ts';
import { addToWorker } from './add.ts';
import { checkWorker } from './checks.ts';
import { fixFor } from './fixes.ts';
import { checkInstall, manifestOptions, saveRequesterToken } from './install.ts';
import { workerSteps } from './steps.ts';

/** The handler as one Worker for many clusters. */
export const cloudflare: Host = {
  title: 'the Worker',
  manifestOptions,
  checkInstall,
  finishInstall: saveRequesterToken,
  checkOutside: checkWorker,
  fixFor,
  add: addToWorker,
  steps: workerSteps,
};

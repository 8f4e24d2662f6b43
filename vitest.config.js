import path from 'node:path';
import { defineConfig } from 'vitest/config';

// The tests start wrangler and control planes again and again. These save them much of their compiling and collecting.
process.env.NODE_COMPILE_CACHE ??= path.resolve('node_modules/.cache/compiled');
process.env.GOGC ??= '300';
// The tests' watches name a resource version, so they do without what is most of an idle control plane's work.
process.env.ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL ??= '10m';

const SETUP = 'test/support/setup.js';

const project = (name, folders, globalSetup) => ({
  test: {
    name,
    include: folders.map((folder) => `test/${folder}/*.test.js`),
    globalSetup,
    // Loading the Kubernetes client afresh for each file costs a second. Only the fast tests replace modules.
    isolate: name === 'fast',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

export default defineConfig({
  test: {
    projects: [
      // The tests in test/deciding run twice: on the code itself, and through the real bundle.
      project('fast', ['pure', 'deciding'], []),
      project('worker', ['worker', 'deciding'], [SETUP]),
      // The same cases against the bundle that runs in a cluster.
      {
        test: {
          ...project('node', [], [SETUP]).test,
          include: ['test/deciding/fixtures.test.js', 'test/worker/{bodies,faults}.test.js', 'test/node/*.test.js'],
          provide: { isInCluster: true },
        },
      },
      project('shared', ['shared'], [SETUP, 'test/support/shared.js']),
      ...['cli', 'cluster', 'kubelet', 'in-cluster'].map((name) => project(name, [name], [SETUP])),
    ],
    // A cluster test runs a control plane or two, and spends much of its time waiting.
    maxWorkers: 4,
  },
});

import { defineConfig } from 'vitest/config';

const project = (name) => ({ extends: true, test: { name, include: [`test/${name}/*.test.js`], globalSetup: [] } });

export default defineConfig({
  test: {
    projects: ['worker', 'cli', 'cluster', 'kubelet'].map(project),
    globalSetup: 'test/support/setup.js',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // A cluster test runs a control plane or two, and spends much of its time waiting.
    maxWorkers: 2,
  },
});

import { BaseSequencer } from 'vitest/node';

/** Those of test/shared, whose sandbox can then stop, and the files that would otherwise be left running alone at the end. */
const FIRST = [
  '/shared/',
  '/cluster/join.',
  '/cli/package.',
  '/cluster/commands.',
  '/cluster/delivery.',
  '/cluster/rotation.',
  '/cluster/',
  '/cli/',
];

export class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => FIRST.findIndex((start) => moduleId.includes(`/test${start}`));
    const sorted = await super.sort(files);
    const isFast = ({ project }) => project.name === 'fast';
    const slow = sorted.filter((file) => rank(file) >= 0).sort((a, b) => rank(a) - rank(b));
    const rest = sorted.filter((file) => rank(file) < 0 && !isFast(file)).reverse();
    return [...slow, ...rest.sort((a, b) => b.project.name.localeCompare(a.project.name)), ...sorted.filter(isFast)];
  }
}

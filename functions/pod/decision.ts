import type { Operation } from './patch.ts';
import type { Value } from './values.ts';

export type DecisionReason =
  'wired' | 'stamped' | 'not-ours' | 'asks-nothing' | 'not-wired' | 'no-room' | 'pod-gone' | 'pod-replaced';

export interface Decision {
  reason: DecisionReason;
  patch: Operation[];
  warnings: string[];
  values: Value[];
}

export const unchanged = (reason: DecisionReason, warnings: string[] = []): Decision => ({
  reason,
  patch: [],
  warnings,
  values: [],
});

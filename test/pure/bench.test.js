// The benchmark's arithmetic.
import { expect, test } from 'vitest';
import { monthly } from '../bench/cost.js';
import { ratioOf } from '../bench/measure.js';

test('a ratio pairs the rounds, so a machine that slows down does not change it', () => {
  expect(ratioOf([90, 45, 9], [100, 50, 10])).toEqual({ ratio: 0.9, low: 0.9, high: 0.9 });
});

test("of 30 rounds, the interval runs from the 10th to the 21st, as the sign test's table has it", () => {
  const rounds = Array.from({ length: 30 }, (_, index) => 30 - index);
  expect(ratioOf(rounds, new Array(30).fill(1))).toEqual({ ratio: 15.5, low: 10, high: 21 });
});

test('a month costs the plan, and what goes past its allowances', () => {
  const use = { asking: 2, other: 1, cpuMs: 1.5 };
  expect(monthly(use, 1)).toEqual({ requests: 330_000, dollars: 5 });
  expect(monthly(use, 1000).dollars).toBeCloseTo(5 + 96 + 9.3 + 70 + 6.7);
});

import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Deadline } from '../../functions/http/deadline.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Gives a list that gets the reason with which a wait for nothing ends. */
function waitInVain(deadline) {
  const reasons = [];
  deadline.within(new Promise(() => {}), 'nothing').catch(({ reason }) => reasons.push(reason));
  return reasons;
}

test.each([
  [undefined, 2000],
  ['3s', 2000],
  ['1s', 500],
  ['0s', 500],
  ['2500ms', 1500],
  ['30s', 9000],
  ['1m0s', 9000],
  ['-5s', 2000],
  ['soon', 2000],
])('?timeout=%s leaves %d ms', (timeout, budgetMs) => {
  expect(new Deadline(timeout).remainingMs).toBe(budgetMs);
});

test('every wait ends at the deadline, by one timer, and one that starts later ends at once', async () => {
  const deadline = new Deadline('3s');
  expect(await deadline.within(Promise.resolve('body'), 'the body')).toBe('body');
  await vi.advanceTimersByTimeAsync(500);
  // Other files share this process, and their timers are counted too.
  const timers = vi.getTimerCount();
  const waits = [waitInVain(deadline), waitInVain(deadline)];
  expect(vi.getTimerCount()).toBe(timers);
  await vi.advanceTimersByTimeAsync(1499);
  expect(waits).toEqual([[], []]);
  await vi.advanceTimersByTimeAsync(1);
  expect(waits).toEqual([['read-timeout'], ['read-timeout']]);

  const late = waitInVain(deadline);
  await vi.advanceTimersByTimeAsync(0);
  expect(late).toEqual(['read-timeout']);
});

test('a read is aborted 8 s after the deadline, also if nothing waits for it', () => {
  const { signal } = new Deadline('3s');
  vi.advanceTimersByTime(9999);
  expect(signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(signal.aborted).toBe(true);
});

import { beforeEach, expect, test, vi } from 'vitest';
import { CircuitBreaker } from '../../functions/reader/circuit-breaker.ts';

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

test('it opens when a read times out, lets one trial through after each pause, and closes on an answer', () => {
  const breaker = new CircuitBreaker();
  breaker.noteTimeout(breaker.answers);
  expect(breaker.allowsRead(2000)).toBe(false);
  vi.advanceTimersByTime(5000);
  expect([breaker.allowsRead(2000), breaker.allowsRead(2000)]).toEqual([true, false]);
  breaker.noteAnswer();
  expect([breaker.allowsRead(2000), breaker.allowsRead(2000)]).toEqual([true, true]);
});

test('it stays closed for a cluster that answered another read meanwhile', () => {
  const breaker = new CircuitBreaker();
  const atStart = breaker.answers;
  breaker.noteAnswer();
  breaker.noteTimeout(atStart);
  expect(breaker.isOpen).toBe(false);
});

test('only one request at a time reads again in the background', async () => {
  const breaker = new CircuitBreaker();
  const read = vi.fn(async () => {});
  const checks = [breaker.checkAgain(Date.now(), read), breaker.checkAgain(Date.now(), read)];
  await Promise.all([...checks, vi.runAllTimersAsync()]);
  expect(read).toHaveBeenCalledTimes(2);
});

// Steps that can each tell whether they are done, so that a run resumes where another stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudflareError } from '../cloudflare/account.ts';
import type { Step } from '../deployment/steps.ts';
import { type Notify, UserError } from '../errors.ts';

export interface Task {
  step: string;
  detail: string;
  /** It changes nothing. */
  isDone(): Promise<boolean>;
  run(): Promise<void>;
}

export interface StepState {
  step: string;
  state: 'done' | 'todo' | 'manual' | 'failed' | 'unknown';
  detail: string;
}

/** Only a person can go on. */
export class Manual extends UserError {
  constructor(steps: Step[]) {
    const lines = steps.flatMap(([text = '', ...commands]) => [
      text,
      ...commands.flatMap((command) => command.split('\n')).map((line) => line && `    ${line}`),
    ]);
    super(lines.join('\n'));
  }
}

const TRIES = 4;
const MAX_PAUSE_MS = 60_000;

/** Each try starts by looking, so a write whose answer was lost is not made twice. */
export async function persistently<Result>(work: () => Promise<Result>, notify?: Notify): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof CloudflareError && error.mayPass) || tries === TRIES) throw error;
      notify?.(`Trying again, since ${error.message}`);
      await sleep(Math.min(error.retryAfterMs ?? 250 * 2 ** tries, MAX_PAUSE_MS));
    }
  }
}

export function stopped({ step }: Pick<Task, 'step'>, error: unknown, state: 'failed' | 'unknown'): StepState {
  if (!(error instanceof UserError)) throw error;
  const fix = 'fix' in error && error.fix ? `\n${error.fix}` : '';
  return { step, state: error instanceof Manual ? 'manual' : state, detail: error.message + fix };
}

export const untried = (tasks: Task[], state: 'todo' | 'unknown'): StepState[] =>
  tasks.map(({ step, detail }) => ({ step, state, detail }));

/** In order, up to the first that fails or needs a person. */
export async function runTasks(tasks: Task[], notify: Notify): Promise<StepState[]> {
  const states: StepState[] = [];
  for (const [index, task] of tasks.entries()) {
    const { step, detail } = task;
    try {
      await persistently(async () => {
        if (await task.isDone()) return;
        notify(`Running the step "${step}"`);
        await task.run();
      }, notify);
      states.push({ step, state: 'done', detail });
    } catch (error) {
      return [...states, stopped(task, error, 'failed'), ...untried(tasks.slice(index + 1), 'todo')];
    }
  }
  return states;
}

export async function inspectTasks(tasks: Task[]): Promise<StepState[]> {
  const states: StepState[] = [];
  for (const task of tasks) {
    const { step, detail } = task;
    try {
      states.push({ step, state: (await task.isDone()) ? 'done' : 'todo', detail });
    } catch (error) {
      states.push(stopped(task, error, 'unknown'));
    }
  }
  return states;
}

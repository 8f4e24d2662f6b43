import { describe, inject } from 'vitest';

/** Tests that need one of the tools that setup.js finds. They get its path. */
export const describeWith = (name, tests) =>
  describe.skipIf(!inject('tools'))(name, () => tests(inject('tools')?.[name]));

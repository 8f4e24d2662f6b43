import { UserError } from '../errors.ts';
import { MissingProgram } from '../launcher/programs.js';
import { program } from './program.ts';

// `node-labels … | head` is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof Error && error.name === 'AbortError') process.exit(130);
  const isSystemError = error instanceof Error && 'syscall' in error;
  if (!(error instanceof UserError || error instanceof MissingProgram || isSystemError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

import { MOUNT_PATH, quote } from './annotations.ts';

const MAX_LENGTH = 1024;

/** With a read-only volume over one of these, a container would not start. */
const SYSTEM_DIRECTORY = /^\/(?:(?:bin|etc|lib|run|sbin|usr|var)?$|(?:dev|proc|sys)(?:\/|$)|\.node-labels-required)/;

/** One spelling for each directory, so that two paths can be compared. */
export const cleanPath = (path: string): string =>
  `/${path
    .split('/')
    .filter((part) => part && part !== '.')
    .join('/')}`;

function problemOf(text: string): string | undefined {
  if (!text.startsWith('/') || text.split('/').includes('..')) return 'must be an absolute path with no ".."';
  if (text.length > MAX_LENGTH || /[\p{Cc}:]/u.test(text)) {
    return `must have no colon or control character, and at most ${MAX_LENGTH} characters`;
  }
  return SYSTEM_DIRECTORY.test(cleanPath(text)) ? 'is a directory that a container needs: choose a new one' : undefined;
}

export function readMountPath(annotation: string | undefined, warnings: string[]): string | undefined {
  const text = annotation?.trim();
  if (!text) return undefined;
  const problem = problemOf(text);
  if (!problem) return cleanPath(text);
  warnings.push(`${MOUNT_PATH} is ignored: ${quote(text)} ${problem}`);
  return undefined;
}

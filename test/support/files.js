import fs from 'node:fs';
import path from 'node:path';
import { inject } from 'vitest';

/** An empty folder, removed when the run ends. */
export const scratch = () => fs.mkdtempSync(path.join(inject('scratchRoot'), 'd'));

export function write(dir, name, content) {
  const file = path.join(dir, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return file;
}

export const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
export const readJson = (...parts) => JSON.parse(read(...parts));

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';

/** Replaces a file in one step, so that a crash or a full disk leaves the old one whole. */
export function writeWhole(file: string, content: string, mode?: number): void {
  const exists = fs.existsSync(file);
  const target = exists ? fs.realpathSync(file) : file;
  const draft = `${target}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, content, { mode: mode ?? (exists ? fs.statSync(target).mode : undefined), flush: true });
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

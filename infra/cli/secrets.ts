import { RegistryFile } from '../deployment/registry-file.ts';
import { MAX_SECRET_BYTES, neededSecrets, setWorkerSecret, WORKER_SECRETS_FILE } from '../deployment/secrets.ts';
import { UserError } from '../errors.ts';
import { readInput } from '../input.ts';
import type { DirOption } from './options.ts';
import { progress } from './output.ts';
import { COMMAND } from './steps.ts';

export async function setSecret(name: string, { dir }: DirOption): Promise<void> {
  const registry = await RegistryFile.open(dir);
  const needed = neededSecrets(registry.content.signing, registry.clusters());
  // The name is not repeated, since it may be the value in the wrong place.
  if (!needed.includes(name))
    throw new UserError(`the registry uses no secret of that name. It uses: ${needed.join(', ')}`);
  if (process.stdin.isTTY) progress('Paste the value, and press Ctrl-D.');
  const value = (await readInput('-')).replaceAll('\r', '').trim();
  if (!value || Buffer.byteLength(value) > MAX_SECRET_BYTES)
    throw new UserError('the value on standard input must have from 1 byte to 5 KB');
  await setWorkerSecret(dir, name, value);
  progress(`Saved ${name} in ${WORKER_SECRETS_FILE}. "${COMMAND} deploy --with-secrets" sends it.`);
}

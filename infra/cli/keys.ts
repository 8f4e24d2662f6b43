// A key is published before it signs, and signs no longer before it is withdrawn.
import { type Signing, signingKeySecret } from '../../functions/registry/schema.ts';
import { newSigningKey } from '../deployment/credentials.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { setWorkerSecret, WORKER_SECRETS_FILE } from '../deployment/secrets.ts';
import { saveDeployment } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import type { DirOption } from './options.ts';
import { progress } from './output.ts';
import { COMMAND, deployStep, printSteps } from './steps.ts';

interface Options extends DirOption {
  activate?: boolean;
  finish?: boolean;
  force?: boolean;
}

async function publish(registry: RegistryFile): Promise<void> {
  const { publicKey, secretName, pem } = newSigningKey();
  registry.set(['signing', 'keys', -1], publicKey);
  await saveDeployment(registry, () => setWorkerSecret(registry.dir, secretName, pem));
  progress(`Added the key ${publicKey.kid}, with its private half in ${WORKER_SECRETS_FILE}. It does not sign yet.`);
  printSteps('Next, in this order:', [deployStep(true), ['Let it sign.', `${COMMAND} keys rotate --activate`]]);
}

async function activate(registry: RegistryFile, kid: string): Promise<void> {
  registry.set(['signing', 'active'], kid);
  await saveDeployment(registry);
  progress(`The key ${kid} signs from the next deploy on.`);
  printSteps('Next, in this order:', [
    deployStep(false),
    ['Withdraw the older keys.', `${COMMAND} keys rotate --finish`],
  ]);
}

async function withdraw(registry: RegistryFile, { keys }: Signing): Promise<void> {
  const names = keys.slice(0, -1).map(({ kid }) => signingKeySecret(kid));
  registry.set(['signing', 'keys'], keys.slice(-1));
  await saveDeployment(registry);
  for (const name of names) await setWorkerSecret(registry.dir, name, undefined);
  progress('Withdrew the older keys. An API server may accept one until it is restarted.');
  printSteps('Next, in this order:', [
    deployStep(false),
    ['Delete their secrets.', ...names.map((name) => `npx wrangler secret delete ${name}`)],
  ]);
}

export async function rotateKeys(options: Options): Promise<void> {
  const registry = await RegistryFile.open(options.dir);
  const { signing, ca } = registry.content;
  if (!signing) throw new UserError(`${registry.file} has no signing key: run "node-labels init"`);
  const newest = signing.keys.at(-1)?.kid ?? signing.active;
  const isWaiting = newest !== signing.active;
  if (!options.activate && !options.finish) {
    if (isWaiting && !options.force)
      throw new UserError(`the key ${newest} is waiting: go on with --activate, or pass --force for yet another`);
    return publish(registry);
  }
  if (options.activate && !isWaiting) throw new UserError('no key is waiting: run "keys rotate" first');
  if (options.finish && isWaiting)
    throw new UserError(`the key ${newest} does not sign yet: run "keys rotate --activate" first`);
  if (signing.keys.length === 1) throw new UserError('there is one key, so there is no rotation to finish');
  if (!options.force && !(await new LiveWorker(registry.url, ca).runs(registry))) {
    throw new UserError(`${registry.url} does not run with this registry yet: deploy first, or pass --force`);
  }
  return options.activate ? activate(registry, newest) : withdraw(registry, signing);
}

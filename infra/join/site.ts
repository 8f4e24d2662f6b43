// What the steps for one cluster work on: the deployment folder, the Cloudflare account and the cluster.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import type { Cluster } from '../../functions/registry/schema.ts';
import { Account, nameOf } from '../cloudflare/account.ts';
import { findTunnel } from '../cloudflare/tunnels.ts';
import type { ClusterOptions, Watcher } from '../clusters/install.ts';
import { deploy } from '../deployment/deploy.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { clusterDir, neededSecrets, readWorkerSecrets, UNSENT_FILE } from '../deployment/secrets.ts';
import { deployStep } from '../deployment/steps.ts';
import { readWrangler } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { connect } from '../kube/installed.ts';
import { Manual, type Task } from './runner.ts';

export interface SiteOptions extends Omit<ClusterOptions, 'force'> {
  deploy: boolean;
  /** In seconds: for the Worker to go live, and for the tunnel to come up. */
  wait: number;
}

export const scriptNameIn = async (dir: string): Promise<string> => String(parse((await readWrangler(dir)).text).name);

export class Site {
  readonly id: string;
  readonly options: SiteOptions;
  readonly watcher: Watcher;
  /** The name of what we make for this cluster, and of what all clusters share. */
  readonly name: string;
  readonly sharedName: string;
  #account: Account | undefined;

  constructor({ url }: RegistryFile, id: string, options: SiteOptions, watcher: Watcher) {
    // Only these: a step must not take --force, or an install option, for its own.
    const { dir, kubeconfig, context, requestTimeout, deploy, wait } = options;
    this.options = { dir, kubeconfig, context, requestTimeout, deploy, wait };
    this.id = id;
    this.watcher = watcher;
    this.name = nameOf(url, id);
    this.sharedName = nameOf(url);
  }

  get account(): Account {
    this.#account ??= new Account();
    return this.#account;
  }

  /** As it is now: a step may have changed it. */
  registry(): Promise<RegistryFile> {
    return RegistryFile.open(this.options.dir);
  }

  async cluster(): Promise<Cluster> {
    return (await this.registry()).cluster(this.id);
  }

  async connect() {
    return connect(await this.cluster(), this.options);
  }

  async tunnelId(): Promise<string> {
    const id = await findTunnel(this.account, this.name);
    if (!id) throw new UserError('there is no tunnel yet');
    return id;
  }

  async scriptName(): Promise<string> {
    return scriptNameIn(this.options.dir);
  }

  async isLive(): Promise<boolean> {
    const registry = await this.registry();
    return new LiveWorker(registry.url, registry.content.ca).runs(registry).catch(() => false);
  }

  /** This cluster's stored credential, if it is newer here than in the Worker. */
  async #unsent(): Promise<string[]> {
    if (!fs.existsSync(path.join(this.options.dir, clusterDir(this.id), UNSENT_FILE))) return [];
    const { credential } = await this.cluster();
    return credential.type === 'tokenRequest' ? [credential.secret] : [];
  }

  /** Only that, and what Cloudflare lacks: any other secret on this machine may be an old one. */
  async #secretsToSend(): Promise<string[]> {
    const [registry, unsent] = [await this.registry(), await this.#unsent()];
    const local = await readWorkerSecrets(registry.dir);
    const held = neededSecrets(registry.content.signing, registry.references()).filter((name) => local[name]);
    const sent = await this.account.workerSecrets(await this.scriptName());
    return held.filter((name) => unsent.includes(name) || !sent.includes(name));
  }

  deployTask(): Task {
    const { dir, wait, deploy: deploys } = this.options;
    return {
      step: 'deploy',
      detail: 'this clusters.json is deployed',
      isDone: async () => (await this.#unsent()).length === 0 && this.isLive(),
      run: async () => {
        // With no token, only this machine can tell of a new secret.
        const canAsk = deploys || process.env.CLOUDFLARE_API_TOKEN;
        const onlySecrets = await (canAsk ? this.#secretsToSend() : this.#unsent());
        const withSecrets = onlySecrets.length > 0;
        if (!deploys) throw new Manual([deployStep(withSecrets)]);
        // Always the main Worker, whatever CLOUDFLARE_ENV says.
        await deploy({ dir, wait, withSecrets, onlySecrets, env: '' }, this.watcher.notify);
      },
    };
  }
}

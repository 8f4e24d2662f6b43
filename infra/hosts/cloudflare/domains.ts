// The Worker's custom domains. With no terminal, wrangler takes a hostname from whatever has it, without asking.

import { type Notify, reasonOf, UserError } from '../../errors.ts';
import { dig } from '../../files.ts';
import { lazily } from '../../wait.ts';
import { Account } from './account.ts';
import { loginToken } from './wrangler.ts';
import { parseWrangler, readWrangler, WRANGLER_FILE } from './wrangler-file.ts';

/** A custom domain needs the name's address records. Others, such as for mail, stay. */
const ADDRESS_TYPES = new Set(['A', 'AAAA', 'CNAME']);

/** One deploy's hostnames, by wrangler.toml, and what Cloudflare's API says of them. It looks none up. */
export class Domains {
  readonly #script: string;
  readonly #hostnames: string[];
  readonly #account: Account;
  readonly #attached = lazily(() => this.#account.list('workers', (api, scope) => api.workers.domains.list(scope)));

  private constructor(script: string, hostnames: string[], account: Account) {
    this.#script = script;
    this.#hostnames = hostnames;
    this.#account = account;
  }

  static async read(dir: string, env: string | undefined, notify: Notify): Promise<Domains> {
    const { file, text } = await readWrangler(dir);
    const config = parseWrangler(file, text);
    const own = env ? config.env[env] : config;
    const hostnames = [own?.route, ...(own?.routes ?? [])]
      .filter((route) => dig(route, 'custom_domain'))
      .map((route) => String(dig(route, 'pattern')).toLowerCase());
    const account = new Account(notify, {
      token: () => loginToken(dir),
      accountId: own?.account_id ?? config.account_id,
    });
    return new Domains(own?.name ?? `${config.name}-${env}`, hostnames, account);
  }

  /** False only if that URL's hostname is known not to lead to the Worker yet. Resolvers remember a name that was not there. */
  async mayAnswer(url: string): Promise<boolean> {
    const { hostname } = new URL(url);
    if (!this.#hostnames.includes(hostname)) return true;
    const attached = await this.#attached().catch(() => undefined);
    return attached?.some((domain) => domain.hostname === hostname && domain.service === this.#script) ?? true;
  }

  async #hasRecord(hostname: string): Promise<boolean> {
    const zone = await this.#account.zoneOf(hostname);
    if (!zone) throw new UserError(`the token sees no zone that holds ${hostname}`);
    if (zone.problem) throw new UserError(zone.problem);
    const records = await this.#account.list('dns', (api) =>
      api.dns.records.list({ zone_id: zone.id, name: { exact: hostname } }),
    );
    return records.some(({ type }) => ADDRESS_TYPES.has(type));
  }

  /** What the deploy would take from someone else. Once the hostnames are this Worker's, that needs no right to DNS. */
  async #conflict(): Promise<string | undefined> {
    const attached = await this.#attached();
    const ours = attached.filter(({ service }) => service === this.#script).map(({ hostname }) => hostname);
    const added = this.#hostnames.filter((hostname) => !ours.includes(hostname));
    if (ours.length > 0 && added.length === this.#hostnames.length)
      return `a Worker named ${this.#script} serves ${ours.join(', ')}, and this would replace it. If that is another deployment, change "name" in ${WRANGLER_FILE}`;
    for (const hostname of added) {
      const other = attached.find((domain) => domain.hostname === hostname);
      if (other) return `${hostname} belongs to the Worker ${other.service}: choose another URL`;
      if (await this.#hasRecord(hostname))
        return `${hostname} has a DNS record, which this would replace: delete it, or choose another URL`;
    }
    return undefined;
  }

  async refuseTaking(): Promise<void> {
    if (this.#hostnames.length === 0) return;
    const conflict = await this.#conflict().catch(
      (error) => `this cannot tell whether ${this.#hostnames.join(', ')} is free, since ${reasonOf(error)}`,
    );
    if (conflict) throw new UserError(`nothing was deployed: ${conflict}. --force deploys anyway`);
  }
}

// What the commands ask of the place where a cluster's handler runs. Everything else is the same on every host.
import type { Caller } from '../../functions/registry/callers.ts';
import type { Cluster, Install } from '../../functions/registry/schema.ts';
import type { ExistingFiles } from '../api-server/files.ts';
import type { KindName } from '../api-server/kinds.ts';
import type { Owner } from '../cluster/owner.ts';
import type { Probe } from '../cluster/probe.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import type { Notify, Watcher } from '../errors.ts';
import type { Step } from '../install/steps.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import type { ManifestOptions } from '../manifests/cluster.ts';
import type { CredentialType } from '../manifests/names.ts';
import type { Route, RouteOptions } from '../registry/entry.ts';
import type { InstallOptions } from '../registry/install-options.ts';
import type { CallerOptions } from '../registry/next-caller.ts';
import type { RegistryFile } from '../registry/registry-file.ts';

/** One cluster of a registry, with the install flags of this run, and its host. */
export interface Target {
  registry: RegistryFile;
  cluster: Cluster;
  host: Host;
}

export type CheckName =
  | 'registry'
  | 'worker'
  | 'keys'
  | 'kubeconfig'
  | 'image'
  | 'pods'
  | 'certificate'
  | 'webhook'
  | 'call'
  | 'caller'
  | 'way-back'
  | 'rights'
  | 'policies';

/** Takes a host's findings for `doctor`. */
export interface Examiner {
  /** Records one check, whose result is what it found. It throws if that fails. `fix` is for an error that has none. */
  check(name: CheckName, fix: string, look: () => string | Promise<string>): Promise<void>;
  warn(...warnings: string[]): void;
}

export interface InstallFlags {
  dryRun?: boolean | undefined;
  force?: boolean | undefined;
  prune?: boolean | undefined;
  /** In seconds: for a handler in the cluster to be ready. */
  wait?: number | undefined;
  /** False leaves the webhook out. */
  webhook: boolean;
}

export interface Host {
  /** The handler's name in a sentence, such as "the Worker". */
  title: string;
  /** The host's part of the wanted objects: where the entries call, who reads the cluster, and its own objects. */
  manifestOptions(target: Target, snapshot?: Snapshot): Promise<Omit<ManifestOptions, keyof Install | 'id'>>;
  /** Throws if the handler could not serve the wanted webhook. Nothing has been written yet. */
  checkInstall(target: Target, snapshot: Snapshot, wanted: ManifestOptions, flags: InstallFlags): Promise<void>;
  /** The wanted options, with what the installed webhook needs until the API servers have left it. */
  bridge?(wanted: ManifestOptions, snapshot: Snapshot, flags: InstallFlags): Promise<ManifestOptions>;
  /** Resolves once the objects that were applied can serve. Gives the CA to trust, if only they could tell. */
  untilReady?(
    wanted: ManifestOptions,
    snapshot: Snapshot,
    flags: InstallFlags,
    notify: Notify,
  ): Promise<string | undefined>;
  /** What is left to do once the objects are in. */
  finishInstall(target: Target, snapshot: Snapshot, notify: Notify, flags: InstallFlags): Promise<void>;
  /** `doctor`'s checks that need no way to the cluster. */
  checkOutside?(target: Target, examiner: Examiner): Promise<void>;
  /** Its checks of the host's own objects in the cluster. */
  checkInside?(target: Target, snapshot: Snapshot, examiner: Examiner): Promise<void>;
  /** What to do about a probe that failed. */
  fixFor(target: Target, probe: Probe, owner: Owner | undefined): Promise<string>;
  /** Records a new cluster in the registry, and calls nobody. */
  add(registry: RegistryFile, id: string, options: AddOptions): Promise<Added>;
  /** The one list of a cluster's steps. It calls nobody unless the purpose is `join` or `inspect`. */
  steps(context: JoinContext, purpose: StepPurpose): Promise<Step[]>;
}

export interface AddOptions extends CallerOptions, RouteOptions, InstallOptions, ExistingFiles {
  dryRun?: boolean | undefined;
  kind?: KindName | undefined;
  caller?: Caller['type'];
  credential?: CredentialType;
  restart?: boolean;
  hostDir?: string;
  context?: string;
  uid?: string | undefined;
  force?: boolean;
}

export interface Added {
  caller: Caller['type'] | null;
  credential: CredentialType | null;
  /** The files that it wrote beside the registry. */
  files: string[];
  warnings: string[];
  /** Whether the API servers must be restarted with new files. */
  needsRestart: boolean;
}

export interface JoinOptions extends AddOptions, KubeconfigOptions {
  route?: Route | undefined;
  zone?: string;
  dnsDomain?: string;
  /** False stops before a deploy, for CI to do it. */
  deploy?: boolean;
  /** In seconds: for the handler to go live, and for the way back to it. */
  wait?: number;
  /** For a teardown: false if the objects are gone already. */
  uninstall?: boolean;
}

export type StepPurpose = 'join' | 'inspect' | 'by-hand' | 'teardown';

/** What one cluster's steps work on. The entry may not be there yet, or no longer. */
export interface JoinContext {
  registry: RegistryFile;
  id: string;
  options: JoinOptions;
  watcher: Watcher;
  /** As the registry has it now: a step may have changed it. */
  target(): Target;
  connect(): Promise<Snapshot>;
  /** Uninstalls, and removes the entry and its secrets. */
  remove(): Promise<void>;
}

import type { V1Pod } from '@kubernetes/client-node';
import { runOnControlPlane } from '../demo/real.ts';
import { runOnStandIn } from '../demo/stand-in.ts';
import { allContainers, environmentOf } from '../kube/environment.ts';
import { MissingProgram } from '../launcher/programs.js';
import { controlPlanePrograms } from '../sandbox/programs.ts';
import { interruption } from './interrupt.ts';
import { print, progress } from './output.ts';

function show(pods: V1Pod[]): void {
  for (const pod of pods) {
    print(`\n${pod.metadata?.name} on ${pod.spec?.nodeName}`);
    for (const container of allContainers(pod)) {
      const role = pod.spec?.initContainers?.includes(container) ? ' (init)' : '';
      const variables = [...environmentOf(pod, container)].map(([name, value]) => `${name}=${value}`);
      print(`  ${(container.name + role).padEnd(14)}${variables.join('  ')}`);
    }
  }
}

export async function demo(): Promise<void> {
  const signal = interruption();
  try {
    show(await runOnControlPlane(controlPlanePrograms(), progress, signal));
    print('\nRead back from a real kube-apiserver, and resolved as the kubelet would.');
  } catch (error) {
    if (signal.aborted) {
      process.exitCode = 130;
      return;
    }
    if (!(error instanceof MissingProgram)) throw error;
    show(await runOnStandIn(progress));
    print(`\nThis was the real Worker with a stand-in API server, not a real control plane:\n${error.message}`);
  }
}

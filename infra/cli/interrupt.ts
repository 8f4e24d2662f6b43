/** Aborts on a signal to stop, or if the launcher is killed outright, so that the command can clean up. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  const launcher = process.ppid;
  setInterval(() => process.ppid !== launcher && controller.abort(), 500).unref();
  return controller.signal;
}

import http from 'node:http';

/**
 * Connections to workerd. When the Worker refuses a body unread, workerd hangs up, and
 * Node would report the failed write and never read the refusal that came before it.
 */
export class WorkerAgent extends http.Agent {
  constructor() {
    // Shorter than workerd keeps an idle connection, so that we never write to one that it is closing.
    super({ keepAlive: true, timeout: 2000 });
  }

  override createConnection(...args: Parameters<http.Agent['createConnection']>) {
    const socket = super.createConnection(...args);
    if (!socket) return socket;
    const { _write: write, _writev: writev } = socket;
    socket._write = (chunk, encoding, done) => write.call(socket, chunk, encoding, () => done());
    socket._writev = (chunks, done) => writev?.call(socket, chunks, () => done());
    return socket;
  }
}

import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import pMap from 'p-map';

export const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(share * numbers.length) - 1];
export const median = (numbers) => quantile(numbers, 0.5);
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Each item's time in ms and its result, and how many were done a second. */
export async function load(items, concurrency, act) {
  const ms = [];
  const timed = async (item, index) => {
    const started = performance.now();
    const result = await act(item, index);
    ms.push(performance.now() - started);
    return result;
  };
  const started = performance.now();
  const results = await pMap(items, timed, { concurrency });
  return { ms, results, perSecond: (1000 * items.length) / (performance.now() - started) };
}

/** Each contender's results. They take turns in an order that changes, after a round that does not count. */
export async function interleave(contenders, rounds, run) {
  const names = Object.keys(contenders);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(turn + round) % names.length];
      const result = await run(contenders[name], name);
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

export const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));

/** A lean client, since it shares the machine with what it measures. It gives the body, and throws on a refusal. */
export function poster(origin, { headers, ...tls } = {}) {
  const transport = String(origin).startsWith('https') ? https : http;
  const agent = new transport.Agent({ keepAlive: true, timeout: 3000, ...tls });
  const options = { method: 'POST', agent, headers: { 'content-type': 'application/json', ...headers } };
  return async (path, body) => {
    const reply = await new Promise((resolve, reject) =>
      transport.request(new URL(path, origin), options, resolve).on('error', reject).end(body),
    );
    const answer = await text(reply);
    if (reply.statusCode >= 300) throw new Error(`${reply.statusCode}: ${answer}`);
    return answer;
  };
}

export function adminPoster({ kube }) {
  const [{ caData }, { certData, keyData }] = [kube.config.getCurrentCluster(), kube.config.getCurrentUser()];
  return poster(kube.server, { ca: atob(caData), cert: atob(certData), key: atob(keyData) });
}

const threads = (pid) => fs.readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`);

/** All that a process has spent on a CPU, by the kernel's account. */
export const cpuMs = (pid) =>
  sum(threads(pid).map((thread) => Number(fs.readFileSync(`${thread}/schedstat`, 'utf8').split(' ')[0]))) / 1e6;

export const children = () =>
  fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ').filter(Boolean);

// A model of node-labels-exporter's calls, not the exporter: it has the node at hand, reads the pod, and patches it.
import { API, allow, requestsOf, wire } from './review.js';

let nodeLabels;

export default {
  async fetch(http, env) {
    const { request } = await http.json();
    if (request.kind.kind === 'Pod') return wire(request, (_name, label) => `metadata.labels['${label}']`);
    nodeLabels ??= JSON.parse(env.NODE_LABELS);
    const url = `${API}/namespaces/${request.namespace}/pods/${request.object.metadata.name}`;
    const pod = await (await env.CLUSTER.fetch(url, { headers: { authorization: env.TOKEN } })).json();
    const labels = Object.fromEntries(requestsOf(pod).map(([, label]) => [label, nodeLabels[label]]));
    const headers = { authorization: env.TOKEN, 'content-type': 'application/strategic-merge-patch+json' };
    await (
      await env.CLUSTER.fetch(url, { method: 'PATCH', headers, body: JSON.stringify({ metadata: { labels } }) })
    ).arrayBuffer();
    return allow(request);
  },
};

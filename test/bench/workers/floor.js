// The barest Worker that makes our two parallel reads.
import { API, allow, requestsOf, wire } from './review.js';

const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

export default {
  async fetch(http, env) {
    const { request } = await http.json();
    if (request.kind.kind === 'Pod')
      return wire(request, (name) => `metadata.annotations['value.node-labels/${name}']`);
    const read = async (path) =>
      (await env.CLUSTER.fetch(API + path, { headers: { accept, authorization: env.TOKEN } })).json();
    const { metadata, target } = request.object;
    const [pod, node] = await Promise.all([
      read(`/namespaces/${request.namespace}/pods/${metadata.name}`),
      read(`/nodes/${target.name}`),
    ]);
    const value = Object.fromEntries(
      requestsOf(pod).map(([name, label]) => [`value.node-labels/${name}`, node.metadata.labels[label]]),
    );
    return allow(request, [{ op: 'add', path: '/metadata/annotations', value }]);
  },
};

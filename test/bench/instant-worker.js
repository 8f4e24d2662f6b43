// A Worker that allows every request. Before that it makes as many of a binding's two reads as READS says.
const API = 'https://kubernetes.default.svc/api/v1';
const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

async function read(path, env) {
  const reply = await env.CLUSTER.fetch(API + path, { headers: { accept, authorization: env.TOKEN } });
  if (!reply.ok) throw new Error(`${path}: status ${reply.status}`);
  return reply.json();
}

export default {
  async fetch(http, env) {
    const { request, ...envelope } = await http.json();
    const { metadata, target } = request.object;
    await env.BINDING_LIMIT?.limit({ key: 'floor' });
    const paths = [`/namespaces/${request.namespace}/pods/${metadata.name}`, `/nodes/${target.name}`];
    await Promise.all(paths.slice(0, Number(env.READS)).map((path) => read(path, env)));
    return Response.json({ ...envelope, response: { uid: request.uid, allowed: true } });
  },
};

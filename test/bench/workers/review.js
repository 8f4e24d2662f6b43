// What the Workers that we compare with share. They check nothing and log nothing.
const ASK = 'injector.node-labels-exporter.sinextra.dev/';

export const API = 'https://kubernetes.default.svc/api/v1';

export const allow = ({ uid }, patch) =>
  Response.json({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid, allowed: true, ...(patch && { patchType: 'JSONPatch', patch: btoa(JSON.stringify(patch)) }) },
  });

/** Each as a name and a label's key. */
export const requestsOf = ({ metadata }) =>
  Object.entries(metadata.annotations).flatMap(([key, label]) =>
    key.startsWith(ASK) ? [[key.slice(ASK.length), label]] : [],
  );

export const wire = (request, fieldPathOf) =>
  allow(
    request,
    request.object.spec.containers.flatMap((_, index) =>
      requestsOf(request.object).map(([name, label]) => ({
        op: 'add',
        path: `/spec/containers/${index}/env/0`,
        value: {
          name: name.toUpperCase().replaceAll('-', '_'),
          valueFrom: { fieldRef: { fieldPath: fieldPathOf(name, label) } },
        },
      })),
    ),
  );

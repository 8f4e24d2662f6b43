// Who the handler is to a cluster. The manifests grant rights to exactly these names.
export const READER_SUBJECT = 'reader';
export const READER_PREFIX = 'node-labels:';
export const READER_USER = READER_PREFIX + READER_SUBJECT;

/** One cluster each, so that a cluster cannot replay the Worker's token to another. */
export const readerAudience = (clusterId: string): string => `node-labels:cluster:${clusterId}`;

// With `tokenRequest` it is a service account instead.
export const ACCOUNTS_NAMESPACE = 'node-labels';
export const READER_ACCOUNT = 'node-labels-reader';

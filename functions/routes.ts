export const HEALTH_PATH = '/healthz';
export const DISCOVERY_PATH = '/.well-known/openid-configuration';
export const KEY_SET_PATH = '/.well-known/jwks.json';

export const admitPath = <Id extends string>(clusterId: Id) => `/v1/clusters/${clusterId}/admit` as const;

import { applyPatch, type Operation } from 'rfc6902';

/** A patched copy. As on an API server, one operation that does not apply fails the whole. */
export function patched<Item>(object: Item, patch: Operation[]): Item {
  // By way of JSON, which parts what YAML aliases share.
  const copy: Item = JSON.parse(JSON.stringify(object));
  const error = applyPatch(copy, patch).find(Boolean);
  if (error) throw error;
  return copy;
}

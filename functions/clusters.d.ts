// The rule in wrangler.toml makes the registry a module of bytes.
declare module '*/clusters.json' {
  const bytes: ArrayBuffer;
  export default bytes;
}

// Node runs TypeScript everywhere but under node_modules, which is where an installed copy lives.
import fs from 'node:fs';
import { enableCompileCache, registerHooks, stripTypeScriptTypes } from 'node:module';

enableCompileCache();

const root = new URL('../..', import.meta.url).href;

if (root.includes('/node_modules/')) {
  registerHooks({
    load(url, context, next) {
      if (!url.startsWith(root) || !url.endsWith('.ts')) return next(url, context);
      const source = stripTypeScriptTypes(fs.readFileSync(new URL(url), 'utf8'));
      return { format: 'module', source, shortCircuit: true };
    },
  });
}

export { createWorker } from './hosts/cloudflare/worker.ts';

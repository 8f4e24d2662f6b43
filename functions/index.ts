import registry from '../clusters.json';
import { createWorker } from './worker.ts';

export default createWorker(registry);

#!/usr/bin/env node
import { launch } from './launch.js';

launch('infra/cli/main.ts');

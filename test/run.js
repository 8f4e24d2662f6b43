import { launch } from '../infra/launcher/launch.js';

launch('test/steps.js');

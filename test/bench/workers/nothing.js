import { allow } from './review.js';

export default { fetch: async (http) => allow((await http.json()).request) };

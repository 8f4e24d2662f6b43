import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRegistryText } from '../../functions/registry/registry.ts';

const text = fc.string({ unit: fc.constantFrom('/', '*', '"', '\\', ',', ']', '}', ' ', 'a', '$1') });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, text, fc.integer(), fc.array(tie('value')), fc.dictionary(text, tie('value'))),
}));

test('comments and trailing commas change nothing, and nothing in a string is taken for one', () => {
  const property = fc.property(value, text, (content, comment) => {
    const typed = JSON.stringify(content, null, 1)
      .replace(/([^[{])\n(?= *[\]}])/g, '$1,\n')
      .replaceAll('\n', () => ` // ${comment}\r\n/* ${comment.replaceAll('*', '')}\n */`);
    expect(parseRegistryText(typed)).toEqual(JSON.parse(JSON.stringify(content)));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

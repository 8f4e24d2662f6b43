import { NAMES } from './report.js';

const [WIDTH, LEFT, ROW, TOP] = [760, 290, 32, 64];

/** A bar for each contender's bindings a second, with a line from its slowest round to its fastest. */
export function chart({ admission }) {
  const results = admission.binding[16];
  const most = Math.max(...Object.values(results).flatMap(({ rounds }) => rounds));
  const x = (rate) => Math.round(LEFT + ((WIDTH - LEFT - 60) * rate) / most);
  const height = TOP + ROW * Object.keys(NAMES).length + 8;
  const rows = Object.entries(NAMES).map(([name, title], index) => {
    const { perSecond, rounds } = results[name];
    const y = TOP + ROW * index;
    const colour = name === 'product' || name === 'withLimiter' ? '#2563eb' : '#9ca3af';
    return `<text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${title}</text>
<rect x="${LEFT}" y="${y}" width="${x(perSecond) - LEFT}" height="20" fill="${colour}"/>
<path d="M${x(Math.min(...rounds))} ${y + 10}H${x(Math.max(...rounds))}" stroke="#111827" stroke-width="1.5"/>
<text x="${x(Math.max(...rounds)) + 8}" y="${y + 15}">${Math.round(perSecond)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="#111827">
<title>Bindings a second, 16 at a time</title>
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Bindings a second, 16 at a time</text>
<text x="16" y="46" fill="#4b5563">The bar is the median round. The line runs from the slowest round to the fastest.</text>
${rows.join('\n')}
</svg>`;
}

import { mean } from './measure.js';

const [WIDTH, LEFT, ROW, TOP] = [760, 290, 32, 64];
const TITLE = 'Seconds from creating a pod to its first instruction';

const BARS = {
  none: 'A pod that asks for nothing',
  guaranteed: 'guaranteed',
  init: 'An init container that does nothing',
  kubelet: 'kubelet, without files',
};

/** A bar for each kind of pod, with a line from its quickest start to its slowest. */
export function chart({ parts }) {
  const results = parts.start.figures;
  const most = Math.max(...Object.keys(BARS).flatMap((name) => results[name].ms));
  const x = (ms) => Math.round(LEFT + ((WIDTH - LEFT - 60) * ms) / most);
  const height = TOP + ROW * Object.keys(BARS).length + 8;
  const rows = Object.entries(BARS).map(([name, title], index) => {
    const { ms, calls } = results[name];
    const y = TOP + ROW * index;
    return `<text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${title}</text>
<rect x="${LEFT}" y="${y}" width="${x(mean(ms)) - LEFT}" height="20" fill="${calls > 0 ? '#2563eb' : '#9ca3af'}"/>
<path d="M${x(Math.min(...ms))} ${y + 10}H${x(Math.max(...ms))}" stroke="#111827" stroke-width="1.5"/>
<text x="${x(Math.max(...ms)) + 8}" y="${y + 15}">${(mean(ms) / 1000).toFixed(2)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="#111827">
<title>${TITLE}</title>
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="16" y="26" font-size="16" font-weight="bold">${TITLE}</text>
<text x="16" y="46" fill="#4b5563">On a real kubelet. The bar is the mean, and the line runs from the quickest start to the slowest.</text>
${rows.join('\n')}
</svg>`;
}

import { table } from '../../infra/cli/output.ts';
import { median } from './measure.js';

export const NAMES = {
  none: 'No webhook',
  nothing: 'A Worker that does nothing',
  floor: 'The floor',
  readPatch: "A model of the exporter's calls",
  product: 'The product',
  withLimiter: 'With the simulated rate limiter',
};

/** Round by round, which cancels what the machine does to both. */
const ratio = (rounds, others) => median(rounds.map((rate, round) => rate / others[round]));

const burstRow =
  (what) =>
  ({ pods, creators, right, wrong, missing, seconds, restarts, heapMiB }) => [
    [
      `${what}: ${pods} pods, ${creators} at a time, ${restarts} restarts`,
      `${right} right, ${wrong} wrong, ${missing} missing, in ${seconds.toFixed(0)} s. ` +
        `Heap ${heapMiB.firstHalf.toFixed(1)} then ${heapMiB.secondHalf.toFixed(1)} MiB, peak ${heapMiB.peak.toFixed(1)}`,
      right === pods && heapMiB.peak < 64 && heapMiB.secondHalf < heapMiB.firstHalf + 4,
    ],
  ];

/** For each part, its targets: the measure, the figure, and whether it holds. */
const TARGETS = {
  admission({ binding: { 16: at16 }, distant, counts }) {
    return [
      ...['product', 'withLimiter'].map((name) => {
        const [toFloor, toModel] = ['floor', 'readPatch'].map((other) => ratio(at16[name].rounds, at16[other].rounds));
        return [
          `Bindings a second, 16 at a time: ${NAMES[name]}`,
          `${toFloor.toFixed(3)} of the floor, ${toModel.toFixed(2)} of the model`,
          toFloor >= 0.9,
        ];
      }),
      [
        `Added to a binding by ${distant.delayMs} ms of delay`,
        `${distant.addedMs.toFixed(1)} ms`,
        distant.addedMs < 65,
      ],
      [
        'Reads for a pod without a node; calls for one that asks nothing',
        `${counts.readsWithoutNode}; ${counts.callsAskingNothing} (with a node: ${counts.withNode.reads}; ${counts.withNode.calls})`,
        counts.readsWithoutNode + counts.callsAskingNothing === 0 &&
          counts.withNode.reads > 0 &&
          counts.withNode.calls > 0,
      ],
    ];
  },
  cpu: ({ warmMs, firstBindingMs, bundleBytes }) => [
    ...Object.entries(warmMs).flatMap(([step, ms]) =>
      ['product', 'withLimiter'].map((name) => [
        `CPU for a ${step}: ${NAMES[name]}`,
        `${ms[name].toFixed(3)} ms, ${(ms[name] / ms.floor).toFixed(2)} times the floor's ${ms.floor.toFixed(3)}`,
        ms[name] / ms.floor <= 1.25,
      ]),
    ),
    [
      'CPU for the first binding, beside the free 10 ms',
      `${firstBindingMs.product.toFixed(1)} ms; the floor ${firstBindingMs.floor.toFixed(1)}`,
      undefined,
    ],
    ['The bundle', `${(bundleBytes / 1024).toFixed(0)} KiB`, bundleBytes < 150 * 1024],
  ],
  fleet({ rounds, startUpMs }) {
    const [slowest, fastest] = [Math.min(...rounds.one), Math.max(...rounds.one)].map(
      (rate) => rate / median(rounds.one),
    );
    const share = ratio(rounds.thousand, rounds.one);
    const longer = startUpMs.thousand - startUpMs.one;
    return [
      [
        'Bindings a second, 1,000 clusters against one',
        `${share.toFixed(2)}; one against itself ${slowest.toFixed(2)} to ${fastest.toFixed(2)}`,
        share >= slowest,
      ],
      ['Start-up, 1,000 clusters against one', `${longer.toFixed(0)} ms longer`, longer < 50],
    ];
  },
  growth: (all) =>
    Object.entries(all).map(([name, { size, smallMs, largeMs }]) => [
      `Ten times the ${name}, from ${size}`,
      `${(largeMs / smallMs).toFixed(1)} times: ${smallMs.toFixed(2)} to ${largeMs.toFixed(2)} ms`,
      largeMs / smallMs <= 11,
    ]),
  burst: burstRow('A burst'),
  overload: burstRow('An overload'),
  paced: burstRow('An overload, paced'),
  restarts: burstRow('An overload, strict'),
  labelling: ([few, many]) => [
    [
      `Labelling ${few.nodes} and ${many.nodes} nodes`,
      `${few.seconds.toFixed(1)} and ${many.seconds.toFixed(1)} s`,
      many.seconds / few.seconds <= 11,
    ],
  ],
};

function timings(step, byConcurrency) {
  const cell = ({ medianMs, p99Ms, perSecond }) =>
    `${medianMs.toFixed(1)} / ${p99Ms.toFixed(0)} / ${perSecond.toFixed(0)}`;
  const rows = Object.entries(NAMES).map(([name, title]) => [
    title,
    ...Object.values(byConcurrency).map((each) => cell(each[name])),
  ]);
  return table(
    [`${step}: median ms / p99 ms / a second`, ...Object.keys(byConcurrency).map((count) => `${count} at a time`)],
    rows,
  );
}

export function report(figures) {
  const rows = Object.entries(TARGETS).flatMap(([part, targets]) => (figures[part] ? targets(figures[part]) : []));
  const verdict = (holds) => (holds === undefined ? '-' : holds ? 'holds' : 'MISSED');
  return [
    Object.entries(figures.machine)
      .map(([name, value]) => `${name}: ${value}`)
      .join(', '),
    ...(figures.admission
      ? [timings('Creation', figures.admission.creation), timings('Binding', figures.admission.binding)]
      : []),
    table(
      ['TARGET', 'MEASURE', 'FIGURE'],
      rows.map(([measure, figure, holds]) => [verdict(holds), measure, figure]),
    ),
  ].join('\n\n');
}

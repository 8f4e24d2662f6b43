import { MAX_WARNING_CHARACTERS, MAX_WARNINGS } from '../limits.ts';
import type { Decision } from '../pod/decision.ts';
import { outcomeOf } from '../report.ts';

const encoder = new TextEncoder();

/** Fits what the API server passes on, and says so if there was more. */
function fitWarnings(all: string[]): string[] {
  const distinct = [...new Set(all)];
  const shown = distinct.slice(0, MAX_WARNINGS).map((text) => `node-labels: ${text}`.slice(0, MAX_WARNING_CHARACTERS));
  const more = distinct.length - shown.length;
  return more > 0 ? [...shown, `node-labels: and ${more} more warnings`] : shown;
}

export function answer(uid: string, decision: Decision, caller: string): Response {
  const { patch, denial, reason } = decision;
  const warnings = [...decision.warnings, ...decision.notes];
  return Response.json({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: {
      uid,
      allowed: !denial,
      ...(denial && { status: { code: 403, reason: 'Forbidden', message: `node-labels: ${denial}` } }),
      auditAnnotations: { caller, outcome: outcomeOf(decision), reason },
      ...(patch.length > 0 && { patchType: 'JSONPatch', patch: encoder.encode(JSON.stringify(patch)).toBase64() }),
      ...(warnings.length > 0 && { warnings: fitWarnings(warnings) }),
    },
  });
}

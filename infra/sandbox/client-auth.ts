import type { TLSSocket } from 'node:tls';
import { sha256Hex } from '../deployment/credentials.ts';

/** `cf.tlsClientAuth` as Cloudflare documents it, for a certificate from a CA other than its own. */
export function tlsClientAuth(socket: TLSSocket, revoked: ReadonlySet<string>): Record<string, string> {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate) return { certPresented: '0', certRevoked: '0', certVerified: 'NONE' };
  const fingerprint = sha256Hex(certificate.raw);
  return {
    certPresented: '1',
    certRevoked: revoked.has(fingerprint) ? '1' : '0',
    certVerified: 'FAILED:unable to verify the first certificate',
    certFingerprintSHA256: fingerprint,
    certNotBefore: certificate.validFrom,
    certNotAfter: certificate.validTo,
    certRFC9440: `:${certificate.raw.toString('base64')}:`,
  };
}

import { hash } from "node:crypto";
import { type DisclosureFrame, type Hasher, SDJwtInstance } from "@sd-jwt/core";
import type { JSONWebKeySet } from "jose";
import { createLocalJWKSet } from "jose/jwks/local";
import { compactVerify } from "jose/jws/compact/verify";
import { decodeJwt } from "jose/jwt/decode";
import { at } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { DocumentContent } from "./formats.ts";
import type { SignerFacts } from "./trail.ts";
import type { DocumentOutcome } from "./vocabulary.ts";

const CERTIFICATE_TYPE = "forgetgate-certificate+sd-jwt";

/** What a certificate says openly. Each is worked out from the trail, and verification works it out again. */
export interface TrailClaims {
  readonly document: string;
  readonly documentHash: Digest;
  readonly outcome: DocumentOutcome;
  readonly finishedAt: number;
  readonly events: number;
  readonly trailHash: Digest;
  readonly signers: readonly SignerFacts[];
}

/** The title, names and addresses are there only when their disclosures are. */
export interface CertificateClaims extends TrailClaims {
  readonly format: 1;
  readonly code: string;
  readonly title?: string;
  readonly signers: readonly (SignerFacts & { readonly name?: string; readonly address?: string })[];
}

const hasher: Hasher = (data, algorithm) =>
  hash(algorithm.replace("-", ""), typeof data === "string" ? data : new Uint8Array(data), "buffer");

export const joinCertificate = (jwt: string, disclosures: readonly string[]): string =>
  [jwt, ...disclosures, ""].join("~");

export function splitCertificate(certificate: string): { jwt: string; disclosures: string[] } {
  const [jwt = "", ...disclosures] = certificate.split("~");
  return { jwt, disclosures: disclosures.filter((disclosure) => disclosure !== "") };
}

export async function issueCertificate(
  { keys, random }: Context,
  code: string,
  claims: TrailClaims,
  { title, signers }: DocumentContent,
): Promise<string> {
  const issuer = new SDJwtInstance({
    hasher,
    hashAlg: "sha-256",
    signAlg: "ES256",
    saltGenerator: () => random(16).toString("base64url"),
    signer: async (data) => (await keys.sign(Buffer.from(data))).toString("base64url"),
  });
  const named = claims.signers.map((facts, index) => ({ ...facts, ...at(signers, index) }));
  const payload = { format: 1, iat: Math.floor(claims.finishedAt / 1000), code, ...claims, title, signers: named };
  const frame = { _sd: ["title"], signers: { ...named.map(() => ({ _sd: ["name", "address"] })) } };
  const header = { typ: CERTIFICATE_TYPE, kid: (await keys.publicKey()).kid };
  return issuer.issue(payload, frame as DisclosureFrame<typeof payload>, { header });
}

/** Without checking the signature: for what the store itself holds. */
export const certificateClaimsOf = (jwt: string): CertificateClaims => decodeJwt<CertificateClaims>(jwt);

/** A party's own copy: the title, and their name and address, but nobody else's. */
export function presentTo(certificate: string, signer: string): Promise<string> {
  const index = certificateClaimsOf(splitCertificate(certificate).jwt).signers.findIndex(({ id }) => id === signer);
  const frame = { title: true, signers: { [index]: { name: true, address: true } } };
  return new SDJwtInstance({ hasher }).present<{ title: string; signers: { name: string; address: string }[] }>(
    certificate,
    frame,
  );
}

/** Whether one of the keys signed this as a document of this type. */
export function isSigned(jws: string, type: string, keys: JSONWebKeySet): Promise<boolean> {
  return compactVerify(jws, createLocalJWKSet(keys), { algorithms: ["ES256"] }).then(
    ({ protectedHeader }) => protectedHeader.typ === type,
    () => false,
  );
}

/** The claims, with what the disclosures reveal. Nothing, if the signature or any disclosure is not genuine. */
export function verifiedClaims(certificate: string, keys: JSONWebKeySet): Promise<CertificateClaims | undefined> {
  const verifier = (data: string, signature: string): Promise<boolean> =>
    isSigned(`${data}.${signature}`, CERTIFICATE_TYPE, keys);
  // A certificate never expires, so no clock has a say.
  return new SDJwtInstance({ hasher, verifier }).verify(certificate, { currentDate: Number.MAX_SAFE_INTEGER }).then(
    ({ payload }) => payload as unknown as CertificateClaims,
    () => undefined,
  );
}

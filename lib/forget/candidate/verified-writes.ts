import { createHash } from "node:crypto";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { Pack } from "../../storage/catalog/inventory.ts";
import { type BlobAddress, isBlobIntact } from "../../storage/catalog/records.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { AttemptDead, type Candidate } from "./candidate.ts";

const HASHED_PER_TURN = 2 * 2 ** 20;

/** Copies inside the provider, then reads the copy back. False if it is not what the source should hold. */
export async function copyVerified(
  { ctx, site }: Candidate,
  from: BlobAddress,
  key: string,
  lease: Lease,
): Promise<boolean> {
  lease();
  if (!(await site.objects.copy(ctx[from.bucket], from.key, key))) return false;
  return isBlobIntact(ctx, { ...from, bucket: site.bucket, key });
}

async function readsBackAs({ site }: Candidate, key: string, bytes: Buffer): Promise<boolean> {
  let matched = 0;
  let seen = 0;
  const isPresent = await site.objects.scan(key, (chunk, offset) => {
    seen += chunk.length;
    if (bytes.subarray(offset, seen).equals(chunk)) matched += chunk.length;
  });
  return isPresent && seen === bytes.length && matched === seen;
}

async function sha256InTurns({ clock }: Context, bytes: Buffer): Promise<Digest> {
  const hash = createHash("sha256");
  const worked = takingTurns(clock, HASHED_PER_TURN);
  for (let start = 0; start < bytes.length; start += HASHED_PER_TURN) {
    const slice = bytes.subarray(start, start + HASHED_PER_TURN);
    hash.update(slice);
    await worked(slice.length);
  }
  return hash.digest("hex");
}

/** Writes an object once, and gives its size and digest. */
export async function putPinned(candidate: Candidate, key: string, bytes: Buffer, lease: Lease): Promise<Pack> {
  const pack = { size: bytes.length, sha256: await sha256InTurns(candidate.ctx, bytes) };
  await candidate.site.objects.put(key, bytes, { ifAbsent: true, sha256: pack.sha256, signal: lease() });
  return pack;
}

/** Writes an object once, then reads it back. Comparing with the hashed bytes proves as much as hashing again. */
export async function putVerified(candidate: Candidate, key: string, bytes: Buffer, lease: Lease): Promise<Pack> {
  const pack = await putPinned(candidate, key, bytes, lease);
  if (await readsBackAs(candidate, key, bytes)) return pack;
  throw new AttemptDead(`${key} did not read back as it was written.`);
}

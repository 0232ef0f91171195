import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { type JournalSeal, SEAL_FORMAT, SEAL_TYPE } from "./journal-seal.ts";
import type { Receipt } from "./receipt.ts";
import { openSigned, type PublicKeys } from "./verify-receipt.ts";

export { type PublicKeys, verifyReceipt } from "./verify-receipt.ts";

const broken = (reason: string): ForgetgateError => invalid("not_verified", `The journal does not verify: ${reason}.`);

function parseLine(line: string, number: number): Partial<JournalEntry> & { readonly seal?: unknown } {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    throw broken(`line ${number} is not JSON`);
  }
}

/**
 * Checks the chain of an exported journal and the seal at its end, and that it holds the entries which a verified
 * receipt rests on. It needs no connection, and keeps one line in memory.
 */
export async function verifyJournal(
  lines: AsyncIterable<string> | Iterable<string>,
  keys: PublicKeys,
  receipt?: Receipt,
): Promise<JournalSeal> {
  const marks = receipt ? [receipt.journal.commit ?? [], receipt.journal.head].flat() : [];
  let seq = 0;
  let digest: Digest | null = null;
  let seal: JournalSeal | undefined;
  for await (const line of lines) {
    if (line === "") continue;
    if (seal) throw broken("something follows its seal");
    const entry = parseLine(line, seq + 1);
    if (typeof entry.seal === "string") {
      seal = await openSigned<JournalSeal>("journal's seal", entry.seal, keys, SEAL_TYPE, SEAL_FORMAT);
      continue;
    }
    if (entry.seq !== ++seq) throw broken(`line ${seq} is not entry ${seq}`);
    if (entry.previous !== digest) throw broken(`entry ${seq} does not follow from the one before`);
    digest = sha256(line);
    if (marks.some((mark) => mark.seq === seq && mark.digest !== digest)) {
      throw broken(`entry ${seq} is not the one that the receipt rests on`);
    }
  }
  if (!seal) throw broken("it ends without a seal, so it may have been cut short");
  if (seal.head.digest !== digest) throw broken("its last entry is not the one that was sealed");
  if (marks.some((mark) => mark.seq > seq)) throw broken("it ends before the entries that the receipt rests on");
  return seal;
}

import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { EVIDENCE_FORMAT } from "./formats.ts";
import { jsonBytes, parsePiece } from "./slots.ts";

/** Crockford's base 32, which has no letters that are easily misread. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_LENGTH = 20;

export type Clue = { readonly code: string } | { readonly fingerprint: string };

export interface Whereabouts {
  readonly store: string;
  readonly document: string;
}

/** A code as it is printed, however it was typed. */
export function canonicalCode(typed: string): string {
  const bare = typed.toUpperCase().replace(/[\s-]/g, "").replaceAll("O", "0").replace(/[IL]/g, "1");
  return bare.replace(/(.{5})(?=.)/g, "$1-");
}

/** The code, if that is all that the text holds, or it is the address of the code's verification page. */
export function wholeCodeIn(text: string): string | undefined {
  const code = canonicalCode(text.replace(/^.*\/verify\//, ""));
  return new RegExp(`^[${ALPHABET}]{${CODE_LENGTH}}$`).test(code.replaceAll("-", "")) ? code : undefined;
}

export function newCode(ctx: Context): string {
  return canonicalCode(Array.from(ctx.random(CODE_LENGTH), (byte) => ALPHABET[byte % ALPHABET.length]).join(""));
}

async function keyOf(ctx: Context, clue: Clue): Promise<string> {
  const parts = "code" in clue ? ["code", canonicalCode(clue.code)] : ["fingerprint", clue.fingerprint];
  return `verification/${(await keyedHash(ctx.keys, "verification", ...parts)).toString("hex")}`;
}

/**
 * Adds a code or fingerprint to the index that verification searches, which lies in the witness. Call it before the
 * code or PDF is given out, so that a genuine one is never reported as unknown.
 */
export async function publish(ctx: Context, clue: Clue, whereabouts: Whereabouts): Promise<void> {
  const entry = jsonBytes({ format: EVIDENCE_FORMAT, ...whereabouts });
  await ctx.witness.put(await keyOf(ctx, clue), entry, { ifAbsent: true });
}

export async function lookUp(ctx: Context, clue: Clue): Promise<Whereabouts | undefined> {
  const entry = await ctx.witness.get(await keyOf(ctx, clue));
  return entry && parsePiece<Whereabouts>(entry);
}

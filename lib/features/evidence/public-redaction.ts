import { LRUCache } from "lru-cache";
import { signJws } from "../../kernel/access/sign-jws.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { REDACTION_TYPE, redactionClaimsOf } from "./redaction-record.ts";

/** Caches the signed statements, because anyone can ask for a verification and on AWS each signature is a paid call. */
const signed = perContext(() => new LRUCache<string, string>({ max: 1000 }));

/**
 * Signs a genuine redaction record again without its reason, which could tell a stranger that a signer asked to be
 * erased.
 */
export async function withoutReason(ctx: Context, jws: string): Promise<string> {
  const { reason: _reason, ...claims } = redactionClaimsOf(jws);
  const statement = signed(ctx).get(jws) ?? (await signJws(ctx.keys, REDACTION_TYPE, claims));
  signed(ctx).set(jws, statement);
  return statement;
}

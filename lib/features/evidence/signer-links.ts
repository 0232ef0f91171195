import { SignJWT } from "jose/jwt/sign";
import { jwtVerify } from "jose/jwt/verify";
import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { recordSignersCopy } from "./downloads.ts";
import {
  type DocumentRecord,
  getDocument,
  getEvidence,
  partyCertificate,
  refuseIfRedacted,
  requireCertificate,
  requireSigner,
} from "./record.ts";
import type * as schemas from "./schemas.ts";
import { type Copy, getCopy } from "./sealed-copy.ts";

const LINK_TYPE = "forgetgate-signer-link+jwt";

interface SignerAccess {
  readonly store: string;
  readonly document: string;
  readonly signer: string;
}

export type SignerLink = Inferred<typeof schemas.signerLink>;

/** Gives the time past which no link to a document works, whatever its token says. */
type LinkLimit = (ctx: Context, store: string, record: DocumentRecord) => Promise<number>;

const linkKey = (ctx: Context): Promise<Buffer> => keyedHash(ctx.keys, "signer-link");

const NEW_LINK = { next: "Ask the business that sent the document for a new link." };

const expired = (): Error => refused("link_expired", "This link has expired.", NEW_LINK);

/** A token with which a signer fetches their PDF and their certificate, once the document has finished. */
export async function issueLink(
  ctx: Context,
  grant: SignerAccess,
  seconds: number,
  limitOf: LinkLimit,
): Promise<SignerLink> {
  const { store, document, signer } = grant;
  const record = await getDocument(ctx, store, document);
  requireSigner(record, signer);
  refuseIfRedacted(record);
  const [limit, now] = [await limitOf(ctx, store, record), ctx.clock.now()];
  if (limit <= now) {
    throw refused("link_expired", `Document ${document} is past the day for which a demo store keeps it.`, {
      next: "Send a new document.",
    });
  }
  const expires = Math.floor(Math.min(now + seconds * 1000, limit) / 1000);
  const token = await new SignJWT({ store, document, signer })
    .setProtectedHeader({ alg: "HS256", typ: LINK_TYPE })
    .setExpirationTime(expires)
    .sign(await linkKey(ctx));
  return { token, expiresAt: expires * 1000 };
}

/** Checks a link, and records the copy that its holder is about to take. */
async function admitLink(ctx: Context, token: string, limitOf: LinkLimit): Promise<SignerAccess> {
  const options = { algorithms: ["HS256"], typ: LINK_TYPE, currentDate: new Date(ctx.clock.now()) };
  const { payload } = await jwtVerify<SignerAccess>(token, await linkKey(ctx), options).catch(({ code }) => {
    throw code === "ERR_JWT_EXPIRED" ? expired() : refused("link_invalid", "This link is not valid.", NEW_LINK);
  });
  const { store, document, signer } = payload;
  const record = await getEvidence(ctx, store, document);
  refuseIfRedacted(record);
  requireCertificate(record);
  if ((await limitOf(ctx, store, record)) <= ctx.clock.now()) throw expired();
  await recordSignersCopy(ctx, store, document, signer);
  return payload;
}

export async function copyByLink(ctx: Context, token: string, limitOf: LinkLimit): Promise<Copy> {
  const { store, document } = await admitLink(ctx, token, limitOf);
  return getCopy(ctx, store, document, refuseIfRedacted);
}

export async function certificateByLink(ctx: Context, token: string, limitOf: LinkLimit): Promise<string> {
  const { store, document, signer } = await admitLink(ctx, token, limitOf);
  return partyCertificate(await getDocument(ctx, store, document), signer);
}

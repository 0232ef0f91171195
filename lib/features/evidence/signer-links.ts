import { SignJWT } from "jose/jwt/sign";
import { jwtVerify } from "jose/jwt/verify";
import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { getDocument, partyCertificate, refuseIfRedacted, requireSigner } from "./record.ts";
import type * as schemas from "./schemas.ts";
import { type Copy, getCopy } from "./sealed-copy.ts";

const LINK_TYPE = "forgetgate-signer-link+jwt";

interface SignerAccess {
  readonly store: string;
  readonly document: string;
  readonly signer: string;
}

export type SignerLink = Inferred<typeof schemas.signerLink>;

const linkKey = (ctx: Context): Promise<Buffer> => keyedHash(ctx.keys, "signer-link");

/** A token with which a signer fetches their PDF and their certificate, once the document has finished. */
export async function issueLink(ctx: Context, grant: SignerAccess, seconds: number): Promise<SignerLink> {
  const { store, document, signer } = grant;
  const record = await getDocument(ctx, store, document);
  requireSigner(record, signer);
  refuseIfRedacted(record);
  const expires = Math.floor(ctx.clock.now() / 1000) + seconds;
  const token = await new SignJWT({ store, document, signer })
    .setProtectedHeader({ alg: "HS256", typ: LINK_TYPE })
    .setExpirationTime(expires)
    .sign(await linkKey(ctx));
  return { token, expiresAt: expires * 1000 };
}

async function grantOf(ctx: Context, token: string): Promise<SignerAccess> {
  const options = { algorithms: ["HS256"], typ: LINK_TYPE, currentDate: new Date(ctx.clock.now()) };
  const { payload } = await jwtVerify<SignerAccess>(token, await linkKey(ctx), options).catch(({ code }) => {
    const next = "Ask the business that sent the document for a new link.";
    throw code === "ERR_JWT_EXPIRED"
      ? refused("link_expired", "This link has expired.", { next })
      : refused("link_invalid", "This link is not valid.", { next });
  });
  return payload;
}

export async function copyByLink(ctx: Context, token: string): Promise<Copy> {
  const { store, document } = await grantOf(ctx, token);
  return getCopy(ctx, store, document, refuseIfRedacted);
}

export async function certificateByLink(ctx: Context, token: string): Promise<string> {
  const { store, document, signer } = await grantOf(ctx, token);
  return partyCertificate(await getDocument(ctx, store, document), signer);
}

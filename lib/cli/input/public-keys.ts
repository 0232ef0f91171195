import type { PublicKeys } from "../../features/receipts/verify.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "./files.ts";
import type { Session } from "./session.ts";

export const KEYS_HELP = "the published keys, to verify offline (default: ask the installation)";

export async function keysFrom(session: Session, path: string | undefined): Promise<PublicKeys> {
  if (path === undefined) return (await session.client()).publicKeys();
  const text = (await readWhole(path)).toString();
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw invalid("invalid_keys", `${path} is not JSON.`, { cause, next: "forgetgate receipt keys --out FILE" });
  }
}

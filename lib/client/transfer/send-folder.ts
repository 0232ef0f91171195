import { existsSync } from "node:fs";
import { join } from "node:path";
import { ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import { openBundle } from "../../kernel/graft/bundle.ts";
import { openFolder } from "../../kernel/graft/folder-reader.ts";
import { DEFAULT_GRAFT_LIMITS } from "../../kernel/graft/limits.ts";
import type { IntakeReport } from "./intake-report.ts";
import { type OpenCopy, sendCopy, type Transfer } from "./send-copy.ts";

// Opens a store folder or a bundle on the caller's machine, and sends it.

function opener({ store, purpose, receipt, onFolderProgress: onProgress }: Transfer, directory: string): OpenCopy {
  return async (limits, willCertify) => {
    const isBundle = ["bundle.json", "objects"].some((name) => existsSync(join(directory, name)));
    const isStore = existsSync(join(directory, "store.json"));
    if (purpose === "import" && receipt === undefined && (isStore || !isBundle)) {
      return { folder: await openFolder(directory, limits, { onProgress, willCertify }) };
    }
    if (isStore && !isBundle) {
      throw invalid("invalid_bundle", `${JSON.stringify(directory)} is a Graft store folder, and not a bundle.`, {
        next: `forgetgate import ${store} DIR takes it in, with no receipt.`,
      });
    }
    // Its save times are a payload too, but not one of the store's. The server holds the others to the limit.
    const roomy = { ...limits, maxPayloadBytes: DEFAULT_GRAFT_LIMITS.maxPayloadBytes };
    const { folder, descriptor } = await openBundle(directory, { receipt, limits: roomy, onProgress, willCertify });
    return { folder, labels: { scope: descriptor.scope, generation: descriptor.generation } };
  };
}

export async function sendFolder(transfer: Transfer, directory: string): Promise<IntakeReport> {
  try {
    return await sendCopy(transfer, opener(transfer, directory));
  } catch (error) {
    if (!(error instanceof ForgetgateError) || error.category !== "invalid" || error.next) throw error;
    const next = `Nothing was taken in. Mend the cause or use another copy, and run the ${transfer.purpose} again.`;
    throw new ForgetgateError("invalid", error.code, error.message, { cause: error, next });
  }
}

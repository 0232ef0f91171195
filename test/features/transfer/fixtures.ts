import { join } from "node:path";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import type { Call } from "../../../lib/client/transports/transport.ts";
import { type Caller, FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import type { GraftRecord } from "../../../lib/kernel/graft/record.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { writeFolder } from "../../support/graft-folders.ts";
import { installation } from "../../support/installation.ts";
import { keyMatches } from "../../support/object-kinds.ts";
import { scratchFolder } from "../../support/scratch.ts";

export const newPath = () => join(scratchFolder(), "copy");

export async function folderOf(records: GraftRecord[]) {
  const path = newPath();
  await writeFolder(path, records);
  return path;
}

/** A client on in-memory storage. `beforeCall(name, action)` runs an action once, ahead of an operation. */
export async function connected(overrides: Partial<Context> = {}) {
  const product = await installation(overrides);
  const hooks = new Map<string, () => Promise<unknown>>();
  const clientOf = (caller: Caller) => {
    const direct = callInProcess(product.ctx, () => caller);
    const call: Call = async (name, input, options) => {
      const hook = hooks.get(name);
      hooks.delete(name);
      await hook?.();
      return direct(name, input, options);
    };
    return createClient({ call, close: async () => {} });
  };
  const client = clientOf(FOLDER_OWNER);
  return {
    ...product,
    client,
    clientOf,
    store: client.store("s"),
    beforeCall: (name: string, action: () => Promise<unknown>) => hooks.set(name, action),
    keys: (bucket: "content" | "backups", part = "") =>
      [...product[bucket].objects.keys()].filter((key) => keyMatches(key, part)),
    /** Changes one byte of a text wherever the bucket holds it. */
    corrupt(bucket: "content" | "backups", text: string) {
      for (const body of product[bucket].objects.values()) if (body.includes(text)) body[body.indexOf(text)] ^= 1;
    },
  };
}

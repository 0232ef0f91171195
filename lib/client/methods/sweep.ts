import { allPages } from "../../kernel/common/all-pages.ts";
import { collect } from "../calls/pages.ts";
import type { Call } from "../transports/transport.ts";
import type { StoreSweep } from "./retention.ts";

export interface SweepMethods {
  /** Sweeps every store whose turn has come. A store that fails has an `error`, and stops no other. */
  sweep(options?: { readonly dryRun?: boolean }): Promise<StoreSweep[]>;
}

export function sweepMethods(call: Call): SweepMethods {
  return { sweep: (options) => collect(allPages((after?: string) => call("sweep", { ...options, after }))) };
}

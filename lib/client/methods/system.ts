import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { Call } from "../transports/transport.ts";

export interface SystemMethods {
  /** The stores in which the caller has a role. */
  stores(): Promise<string[]>;
  /** Those of them that need attention, most urgent first. Ask again while some are `unexamined`. */
  attention(): Promise<OutputOf<"attention">>;
  whoami(): Promise<OutputOf<"whoami">>;
  /** Only for a client that was connected to a data folder without a token. */
  issueToken(request: InputOf<"issueToken">): Promise<string>;
}

export function systemMethods(call: Call): SystemMethods {
  return {
    stores: async () => (await call("listStores", {})).stores,
    attention: () => call("attention", {}),
    whoami: () => call("whoami", {}),
    issueToken: async (request) => (await call("issueToken", request)).token,
  };
}

import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { MAX_LOOKED_UP } from "../../features/staff/vocabulary.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { inBatches } from "../calls/pages.ts";
import type { Call } from "../transports/transport.ts";

export type StaffEntry = OutputOf<"nameStaff">;

export interface StaffMethods {
  /** Records the name in the caller's token, as the console does at sign-in. */
  introduce(options?: InputOf<"introduce">): Promise<StaffEntry>;
  /** The names behind principal ids, such as a request's `requestedBy`. An id with no name to show is left out. */
  staffNames(principals: readonly string[]): Promise<Map<string, string>>;
  /** The whole directory. This and the next two need the role `owner` in every store. */
  staff(): AsyncIterable<StaffEntry>;
  nameStaff(principal: string, name: string): Promise<StaffEntry>;
  /** Erases a principal's names. No sign-in records one again. */
  eraseStaff(principal: string): Promise<StaffEntry>;
}

export function staffMethods(call: Call): StaffMethods {
  const lookUp = async (principals: string[]): Promise<[string, string][]> =>
    Object.entries((await call("staffNames", { principals })).names);
  return {
    introduce: (options = {}) => call("introduce", options),
    staffNames: async (principals) => new Map(await inBatches([...new Set(principals)], lookUp, MAX_LOOKED_UP)),
    staff: () => allPages((after?: string) => call("listStaff", { after })),
    nameStaff: (principal, name) => call("nameStaff", { principal, name }),
    eraseStaff: (principal) => call("eraseStaff", { principal }),
  };
}

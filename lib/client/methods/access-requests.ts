import type { InputOf } from "../../app/api/registry.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { Omission } from "./omissions.ts";
import type { PersonalRevision } from "./people.ts";
import { type ExportSubject, exportListing, listPersonData, type PersonListing } from "./person-export.ts";
import type { Request, RequestLike } from "./requests.ts";
import type { SharedChoice } from "./shared-items.ts";

export type { Omission, SharedChoice };

export type AccessFiling = Omit<InputOf<"requestAccess">, "store" | "who">;

export type AccessReview = Omit<PersonListing, "plan">;

export interface PersonExport extends Pick<PersonListing, "known" | "listedAt" | "otherOpen"> {
  /** Its entry in the register. */
  readonly request: string;
  readonly copy?: string | undefined;
  readonly revisions: PersonalRevision[];
  /** For the operator only: their ids can name other people. */
  readonly withheld: PersonalRevision[];
  /** Theirs too, but it can no longer be read. */
  readonly lost: PersonalRevision[];
  /** `withheld` and `lost`, as the person may be told of them. */
  readonly omissions: Omission[];
}

/** Reads the revisions and puts them where the person gets them. If it throws, the request stays open. */
export type Deliver = (exported: PersonExport) => unknown;

export interface PersonExportOptions extends SharedChoice, AccessFiling {
  readonly deliver?: Deliver | undefined;
  /** The access request that it answers. It needs `deliver`. */
  readonly request?: RequestLike | undefined;
}

export interface AccessMethods {
  /** Enters a person's request for their data in the register. It stays open until an export answers it. */
  requestAccess(who: GivenIdentifier, filing?: AccessFiling & { readonly idempotencyKey?: string }): Promise<Request>;
  /** What an answer would choose from. It changes nothing. */
  reviewAccess(asked: {
    readonly request?: RequestLike | undefined;
    readonly who?: GivenIdentifier;
  }): Promise<AccessReview>;
  /** Exports the data of the person who asked, and closes their request once `deliver` has returned. */
  answerAccess(request: RequestLike, deliver: Deliver, options?: SharedChoice): Promise<PersonExport>;
  /**
   * A person's data, for handing over, without what is also about other people unless you include it. With `deliver` it
   * answers their oldest open request. Otherwise, or with a filing of its own, it gets a new entry in the register.
   */
  exportPerson(who: GivenIdentifier, options?: PersonExportOptions): Promise<PersonExport>;
}

export function accessMethods(call: Call, store: string): AccessMethods {
  const list = (asked: ExportSubject): Promise<PersonListing> => listPersonData(call, store, asked);

  async function exportData(
    who: GivenIdentifier | undefined,
    options: PersonExportOptions = {},
  ): Promise<PersonExport> {
    const { deliver, request: filed, include, includeShared, ...filing } = options;
    if (filed !== undefined && typeof deliver !== "function") {
      throw invalid("invalid_input", "A list alone answers no request. Give `deliver`, which hands the data over.");
    }
    const answerOpen = deliver !== undefined && Object.values(filing).every((field) => field === undefined);
    const listing = await list({ who, request: filed && idOf(filed), answerOpen });
    return exportListing(call, store, listing, { ...filing, deliver, include, includeShared });
  }

  return {
    requestAccess: (who, { idempotencyKey, ...filing } = {}) =>
      call("requestAccess", { ...filing, store, who }, { idempotencyKey }),
    async reviewAccess({ who, request }) {
      const { plan: _plan, ...review } = await list({ who, request: request && idOf(request), answerOpen: true });
      return review;
    },
    answerAccess: (request, deliver, options) => exportData(undefined, { ...options, request, deliver }),
    exportPerson: exportData,
  };
}

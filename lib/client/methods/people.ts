import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import { type RevisionLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type PersonHistory = OutputOf<"lookUpPerson">;
export type PersonalRevision = OutputOf<"listAbout">["items"][number];

type PersonRecord = OutputOf<"readmit">["person"];
/** `followUps` are erasures that now await approval, because an earlier one missed this person. */
export type LinkedPerson = PersonRecord & { readonly followUps: string[] };
type ListPosition = InputOf<"listAbout">["after"];

export interface PeopleMethods {
  /**
   * Makes other identifiers stand for a person. One that stands for someone else is refused. When an erased person
   * signs up again, call `alias(newUserId, [address], { readmit: true })`.
   */
  alias(
    who: GivenIdentifier,
    aliases: readonly GivenIdentifier[],
    options?: { readonly readmit?: boolean },
  ): Promise<LinkedPerson>;
  /** Makes two people one, for erasures, holds and exports. It cannot be undone. */
  merge(who: GivenIdentifier, other: GivenIdentifier): Promise<LinkedPerson>;
  /** Frees an identifier for someone else. Its person keeps their data, and nothing is barred. */
  unalias(identifier: GivenIdentifier, options?: { readonly idempotencyKey?: string }): Promise<void>;
  /**
   * Makes a barred identifier a person of its own. What was erased stays erased. An alias, address or phone number of
   * someone who had other identifiers needs `ownPerson`: for someone who signs up again, use `alias`.
   */
  readmit(who: GivenIdentifier, options?: { readonly ownPerson?: boolean }): Promise<PersonRecord>;
  /** Makes a stored revision about these people, as if it had been saved so. Its reference stays the same. */
  attribute(reference: RevisionLike, about: readonly GivenIdentifier[]): Promise<void>;
  /** Whether a person is present, erased, not found by an erasure or unknown, and the requests that named them. */
  person(who: GivenIdentifier): Promise<PersonHistory>;
  /** All that is about a person or derives from it. Each item can be read as a reference. */
  about(who: GivenIdentifier): AsyncIterable<PersonalRevision>;
  /** The revisions with no path to any person, which no erasure of a person reaches. */
  unattributed(): AsyncIterable<OutputOf<"listUnattributed">["items"][number]>;
}

const linked = ({ person, followUps }: OutputOf<"addAliases">): LinkedPerson => ({ ...person, followUps });

export function peopleMethods(call: Call, store: string): PeopleMethods {
  const about: PeopleMethods["about"] = (who) =>
    allPages((after: ListPosition) => call("listAbout", { store, who, after }));
  return {
    alias: async (who, aliases, options) => linked(await call("addAliases", { ...options, store, who, aliases })),
    merge: async (who, other) => linked(await call("mergePeople", { store, who, other })),
    async unalias(who, options) {
      await call("unalias", { store, who }, options);
    },
    async attribute(reference, about) {
      await call("attribute", { store, reference: toReference(reference), about });
    },
    readmit: async (who, options) => (await call("readmit", { ...options, store, who })).person,
    person: (who) => call("lookUpPerson", { store, who }),
    about,
    unattributed: () => allPages((after: ListPosition) => call("listUnattributed", { store, after })),
  };
}

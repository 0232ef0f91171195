import type { InputOf, OutputOf } from "../../api/registry.ts";
import { allPages } from "../../core/all-pages.ts";
import { checkListSize } from "../../people-list/sheet.ts";
import type { Call } from "../transport.ts";

export type PersonHistory = OutputOf<"lookUpPerson">;
export type PersonalRevision = OutputOf<"listAbout">["items"][number];
export type PeopleList = OutputOf<"readPeopleList">;
export type PeopleListOptions = Omit<InputOf<"readPeopleList">, "store" | "base64">;

type PersonRecord = OutputOf<"readmit">["person"];
type Position = InputOf<"listAbout">["after"];

export interface PeopleMethods {
  /** Makes other identifiers stand for a person. One that stands for someone else is refused. */
  alias(who: string, aliases: readonly string[], options?: { readonly readmit?: boolean }): Promise<PersonRecord>;
  /** Lets data about an erased person be saved again. What was erased stays erased. */
  readmit(who: string): Promise<PersonRecord>;
  /** Whether a person is present, erased or unknown, and the requests that named them. */
  person(who: string): Promise<PersonHistory>;
  /** All that is about a person or derives from it. Each item can be read as a reference. */
  about(who: string): AsyncIterable<PersonalRevision>;
  /** Revisions with no person and no dependency, where undeclared copies hide, and those whose people were lost. */
  unattributed(): AsyncIterable<OutputOf<"listUnattributed">["items"][number]>;
  /** The people in a CSV file or an xlsx workbook. */
  readPeopleList(file: Uint8Array, options?: PeopleListOptions): Promise<PeopleList>;
}

export function peopleMethods(call: Call, store: string): PeopleMethods {
  const about: PeopleMethods["about"] = (who) =>
    allPages((after: Position) => call("listAbout", { store, who, after }));
  return {
    alias: async (who, aliases, options) => (await call("addAliases", { ...options, store, who, aliases })).person,
    readmit: async (who) => (await call("readmit", { store, who })).person,
    person: (who) => call("lookUpPerson", { store, who }),
    about,
    unattributed: () => allPages((after: Position) => call("listUnattributed", { store, after })),
    async readPeopleList(file, options) {
      checkListSize(file.length);
      return call("readPeopleList", { ...options, store, base64: Buffer.from(file).toString("base64") });
    },
  };
}

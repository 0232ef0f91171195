import type { RunnableConfig } from "@langchain/core/runnables";
import { ForgetgateError } from "../client-entry.ts";

/** One identifier or several. An empty list says that the data is about nobody, and `undefined` that it is not known. */
export type People = string | number | readonly (string | number)[] | undefined;

/** Everyone who is named as `user_id` or `userId`, in `configurable` or in `context`. */
export function usersOfRun(config: RunnableConfig & { readonly context?: Record<string, unknown> }): People {
  const named = [config.configurable, config.context]
    .flatMap((fields) => [fields?.user_id, fields?.userId])
    .filter((value) => value !== undefined && value !== null)
    .flat();
  return named.length > 0 ? named : undefined;
}

/** A list with a gap names nobody for certain, so it counts as unknown. */
export function identifiersOf(people: People): string[] | undefined {
  const all: unknown[] = [people].flat();
  if (all.some((each) => each === undefined || each === null || each === "")) return undefined;
  if (all.every((each) => typeof each === "string" || Number.isSafeInteger(each))) return [...new Set(all.map(String))];
  throw new ForgetgateError("invalid", "invalid_identifier", "A person is named by a string or a whole number.");
}

/** The key of `configurable` under which a config that the saver returns keeps the people of the one that it was given. */
export const KEPT_PEOPLE = "forgetgate_about";

/** Those whom the config has kept, and `people`, which is what the option `about` makes of it. */
export function namedIn(config: RunnableConfig, people: People): string[] | undefined {
  const [own, kept] = [people, config.configurable?.[KEPT_PEOPLE]].map(identifiersOf);
  return own && kept ? [...new Set([...kept, ...own])] : (own ?? kept);
}

export const peopleOfRun = (config: RunnableConfig): People => namedIn(config, usersOfRun(config));

/** Data that is about nobody would survive every erasure, so it is never saved by default. */
export function requirePeople(identifiers: string[] | undefined, what: string): string[] {
  if (identifiers) return identifiers;
  throw new ForgetgateError(
    "invalid",
    "person_missing",
    `Nothing says whom this ${what} is about, so it was not saved.`,
    {
      next: "Give the run a user_id in its configurable, or give the option about. For data about nobody, return [] from it.",
    },
  );
}

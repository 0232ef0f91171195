import type { Locator, Page } from "playwright-core";
import type { Client, StoreClient } from "../../../lib/index.ts";

/** What a feature is given to work with. `path` is free for it to write to. */
export interface Hands {
  readonly client: Client;
  readonly store: StoreClient;
  readonly path: string;
}

export interface Feature<Result = unknown> {
  readonly label: string;
  /** How many times as large the job is at the larger size. At 1, only what surrounds it has grown. */
  readonly job: 1 | 10;
  /** It changes the store, so it runs once. */
  readonly once?: boolean;
  /** Through the client, in this process and over HTTP. */
  call?(hands: Hands): Promise<Result>;
  /** The arguments of a command whose `--json` is that same result. */
  command?(path: string): string[];
  isRight?(result: Result): boolean;
  /** A page of the console below the store, and what shows that it has loaded. */
  readonly page?: readonly [path: string, loaded: (page: Page) => Locator];
}

export interface Area {
  /** What `sizes` count. */
  readonly of: string;
  readonly sizes: readonly [small: number, large: number];
  /** The store is filled as if this long ago. */
  readonly ageMilliseconds?: number;
  /** Fills a store, and gives the features to time on it, in order. */
  prepare(hands: Hands, size: number): Promise<Feature[]>;
}

/** Lets `isRight` see the type that `call` gives. */
export const feature = <Result>(described: Feature<Result>): Feature => described;

export const hasLength =
  (length: number) =>
  (items: readonly unknown[]): boolean =>
    items.length === length;

export const table =
  (name: string) =>
  (page: Page): Locator =>
    page.locator(`table[aria-label="${name}"] tr[aria-rowindex="2"]`);

import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { BACKENDS, type Backend } from "./rig.ts";
import { SHAPES, type Shape } from "./workload.ts";

export const PARTS = ["person", "conditions", "whole", "backups", "restic"] as const;
export type Part = (typeof PARTS)[number];

export interface Options {
  readonly sizes: readonly number[];
  readonly files: readonly number[];
  readonly upTo: number;
  readonly parts: readonly Part[];
  readonly backends: readonly Backend[];
  readonly objects: number;
  readonly revisions: number;
  readonly calls: number;
  readonly shape: Shape;
  readonly seed: string;
  readonly against?: string;
  readonly keep?: string;
  readonly prepareOnly?: boolean;
}

const hundredsFrom =
  (least: number) =>
  (text: string): number => {
    if (Number(text) >= least && Number(text) % 100 === 0) return Number(text);
    throw new InvalidArgumentError(`Give a multiple of 100, from ${least}.`);
  };

const growingFrom =
  (least: number) =>
  (text: string): number[] =>
    [...new Set(text.split(",").map(hundredsFrom(least)))].sort((a, b) => a - b);

export const someOf = (flags: string, description: string, choices: readonly string[]): Option =>
  new Option(flags, description).choices(choices).default(choices, "all");

export function withOptions(command: Command): Command {
  return command
    .option(
      "--sizes <list>",
      "aged, random-ids, everyday: the revisions at which the store is measured",
      growingFrom(2000),
      [10_000, 100_000, 1_000_000],
    )
    .option("--files <list>", "files: the same", growingFrom(200), [200, 2000])
    .option("--up-to <revisions>", "leave the larger of those sizes unmeasured", hundredsFrom(200), Infinity)
    .addOption(someOf("--parts <names...>", "what to measure at each size", PARTS))
    .addOption(someOf("--backends <names...>", "where the objects lie", BACKENDS))
    .option("--against <folder>", "aged: also time the part `whole` with this build of version 0.1", (path) =>
      resolve(path),
    )
    .option("--objects <number>", "limit: the size of the made-up store", hundredsFrom(10_000), 10_000_000)
    .option(
      "--revisions <number>",
      "transfer, calls, start, search: the size of the store",
      hundredsFrom(2000),
      100_000,
    )
    .addOption(new Option("--shape <name>", "and its shape").choices(SHAPES).default("people"))
    .option("--calls <number>", "everyday: how many of each kind", hundredsFrom(100), 5000)
    .option("--seed <text>", "of all the made-up data", "1")
    .option("--keep <folder>", "keep large inputs here, and use those that it has", (path) => resolve(path))
    .option("--prepare-only", "make those inputs, and measure nothing");
}

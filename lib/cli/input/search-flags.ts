import { type Command, Option } from "commander";
import { repeated } from "./arguments.ts";

export interface SearchFlags {
  readonly search?: boolean;
  readonly searchFor?: string[];
  readonly addHit?: string[];
}

export const addHitOption = (): Option =>
  new Option("--add-hit <key>", "also remove this hit of the search; repeat it for more").argParser(repeated);

export function withSearchFlags(command: Command): Command {
  return command
    .option("--search", "look in the whole store for undeclared copies of the people's identifiers")
    .addOption(
      new Option("--search-for <text>", "search, and for this text too; repeat it for more")
        .argParser(repeated)
        .implies({ search: true }),
    )
    .addOption(addHitOption().implies({ search: true }));
}

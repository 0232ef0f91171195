import { type Command, Option } from "commander";
import { repeated } from "./arguments.ts";

export function withExportFlags(command: Command): Command {
  const review = new Option(
    "--review",
    "show each item that is also about someone else, and ask whether to include it",
  );
  const all = new Option("--include-shared", "include all such items unseen, as shared-*");
  return command
    .addOption(review.conflicts(["include", "includeFrom"]))
    .option("--include <revision>", "include one, as DIGEST or ID@DIGEST; repeat it for more", repeated)
    .option("--include-from <file>", "include those in a file, one on each line", repeated)
    .addOption(all.conflicts(["review", "include", "includeFrom"]))
    .addOption(
      new Option("--dry-run", "list such items, and change nothing").conflicts([
        "review",
        "include",
        "includeFrom",
        "includeShared",
      ]),
    );
}

import { z } from "zod";
import { parseInput, parseJsonInput } from "../../app/api/definition/parse.ts";
import { looseReference } from "../../store/access/schemas.ts";
import { readWhole } from "./files.ts";

/** Strict, because a misspelt field would otherwise leave data behind and still report success. */
const rootsFile = z
  .strictObject({ forget: z.array(looseReference).nullish(), forget_streams: z.array(z.string()).nullish() })
  .refine((file) => file.forget || file.forget_streams, 'Expected a list in "forget" or "forget_streams"');

export type RootsFile = z.output<typeof rootsFile>;

export async function readRootsFile(path: string): Promise<RootsFile> {
  return parseInput(rootsFile, parseJsonInput(await readWhole(path), path), path);
}

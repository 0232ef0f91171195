import { type Command, Option } from "commander";
import type { InputOf } from "../../app/api/registry.ts";
import { EVENT_DETAILS } from "../../features/evidence/vocabulary.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "./files.ts";

type EventFields = Pick<InputOf<"recordEvent">, "detail" | "particulars">;

export type EventFlags = Pick<EventFields, "detail"> & NonNullable<EventFields["particulars"]>;

/** The API checks its shape, and names the field that is wrong. */
export async function readJson<Value>(path: string): Promise<Value> {
  const text = (await readWhole(path)).toString();
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw invalid("invalid_json", `${path} is not JSON: ${(cause as Error).message}`, { cause });
  }
}

export function withEventFlags(command: Command): Command {
  return command
    .addOption(new Option("--detail <detail>", "kept in the trail for good").choices(EVENT_DETAILS))
    .option("--note <text>", "free text, kept in the personal part");
}

/** The flags that name images name their files. */
export async function eventFields(flags: EventFlags): Promise<EventFields> {
  const { detail, note, typedName, ipAddress, userAgent } = flags;
  const base64 = async (path?: string): Promise<string | undefined> =>
    path === undefined ? undefined : (await readWhole(path)).toString("base64");
  const images = { signatureImage: await base64(flags.signatureImage), photograph: await base64(flags.photograph) };
  const particulars = { note, typedName, ipAddress, userAgent, ...images };
  return { detail, particulars: Object.values(particulars).some(Boolean) ? particulars : undefined };
}

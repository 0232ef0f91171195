import { RECORD_TYPES } from "../../features/retention/vocabulary.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { Call } from "../transports/transport.ts";

/** A store's documents and messages, as the lines of one JSON Lines file. */
export async function* recordLines(call: Call, store: string): AsyncGenerator<string> {
  const line = (value: object): string => `${JSON.stringify(value)}\n`;
  yield line({ type: "start", format: "forgetgate-records/1", store, publicKeys: await call("jwks", {}) });
  const counts = { document: 0, message: 0 };
  // Passing the copy on keeps the file from being recorded again for each type.
  let copy: string | undefined;
  for (const type of RECORD_TYPES) {
    const pages = allPages(async (after?: string) => {
      const page = await call("downloadRecords", { store, type, after, copy });
      copy = page.copy;
      return page;
    });
    for await (const record of pages) {
      counts[type]++;
      yield line({ type, ...record });
    }
  }
  yield line({ type: "end", documents: counts.document, messages: counts.message });
}

import pMap from "p-map";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reading } from "../../store/access/access.ts";
import type { Page } from "../../store/reads/list.ts";
import { listDocuments, listMessages } from "../evidence/listing.ts";
import { type MessageRecord, readMessage } from "../evidence/messages.ts";
import { type DocumentRecord, readDocument } from "../evidence/record.ts";
import { assertDownloadOpen } from "./download-window.ts";
import type { RECORD_TYPES } from "./vocabulary.ts";

const PAGE = { records: 100, bytes: 2 * 2 ** 20 };
const READ_TOGETHER = 4;

type DocumentOrMessage = DocumentRecord | MessageRecord;

/** One page of the records download. It fits an API answer, and always has at least one record if any is left. */
export async function recordsPage(
  ctx: Context,
  store: string,
  type: (typeof RECORD_TYPES)[number],
  after?: string,
): Promise<Page<DocumentOrMessage, string>> {
  await assertDownloadOpen(ctx, store);
  const [list, read] = type === "document" ? [listDocuments, readDocument] : [listMessages, readMessage];
  return reading(ctx, store, async (image) => {
    const listed = await list(ctx, store, { after, limit: PAGE.records });
    const items: DocumentOrMessage[] = [];
    let bytes = 0;
    for (const run of runsOf<{ readonly id: string }>(listed.items, READ_TOGETHER)) {
      for (const record of await pMap(run, ({ id }): Promise<DocumentOrMessage> => read(image, id))) {
        bytes += Buffer.byteLength(JSON.stringify(record));
        const last = items.at(-1);
        if (last && bytes > PAGE.bytes) return { items, next: last.id };
        items.push(record);
      }
    }
    return { items, next: listed.next };
  });
}

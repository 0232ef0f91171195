import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { reading } from "../../store/access/access.ts";
import { evidenceId, OPENING, personalId } from "./names.ts";

/** Whether one of the documents that a held request waits for has finished, or is lost and so never will. */
export async function anyFinished(ctx: Context, store: string, documents: readonly string[] = []): Promise<boolean> {
  if (documents.length === 0) return false;
  return reading(ctx, store, async (image) => {
    const has = async (id: string): Promise<boolean> => (await image.revisionsOf(id)).some(({ stub }) => !stub);
    const isOver = async (document: string): Promise<boolean> => {
      const ids = [evidenceId(document, "certificate"), evidenceId(document, OPENING), personalId(document, OPENING)];
      const [certificate, ...opening] = await pMap(ids, has);
      return certificate || opening.includes(false);
    };
    return (await pMap(documents, isOver)).includes(true);
  });
}

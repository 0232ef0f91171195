import type { Deliver, PersonExport } from "../../client/methods/access-requests.ts";
import { ForgetgateError, failed, hasCode } from "../../kernel/errors/errors.ts";
import { type FilingFlags, filingFrom } from "../input/filing.ts";
import type { Session } from "../input/session.ts";
import { count, idAtRevision } from "../output/format.ts";
import { ExportFolder } from "./export-person.ts";
import { accessReviewLines, type ChoiceFlags, choiceFrom } from "./shared-review.ts";

export interface ExportFlags extends ChoiceFlags, FilingFlags {
  readonly dryRun?: boolean;
}

/** A person, the access request that is answered, or both. */
export type PersonOrRequest =
  | { readonly who: string; readonly request?: string | undefined }
  | { readonly who?: undefined; readonly request: string };

export async function showReview(session: Session, name: string, asked: PersonOrRequest): Promise<void> {
  const review = await (await session.store(name)).reviewAccess(asked);
  session.result(review, () => accessReviewLines(review));
}

function* notesOn({ known, revisions, withheld, lost, otherOpen }: PersonExport): Generator<string> {
  if (!known)
    yield "The store holds no such person, so the answer is empty. Their data may be under another identifier.";
  if (withheld.length > 0) {
    yield `Left out ${count(withheld.length, "revision")} with other people's data too. Choose with --review or --include:`;
    for (const item of withheld) yield `  ${idAtRevision(item)}`;
  }
  if (lost.length > 0) {
    yield `Left out ${count(lost.length, "revision")} whose bytes are lost:`;
    for (const item of lost) yield `  ${idAtRevision(item)}`;
  }
  const shared = revisions.filter(({ aboutOthers }) => aboutOthers).length;
  if (shared > 0) yield `Check ${count(shared, "file")} named shared-*: other people's data is there too.`;
  for (const id of otherOpen) yield `Access request ${id} is still open.`;
}

function unanswered(cause: unknown, next: string): ForgetgateError {
  const { category, code, message } =
    cause instanceof ForgetgateError ? cause : failed("internal", cause instanceof Error ? cause.message : `${cause}`);
  return new ForgetgateError(category, code, message, { cause, next });
}

export async function exportToFolder(
  session: Session,
  name: string,
  asked: PersonOrRequest,
  dir: string,
  flags: ExportFlags,
): Promise<void> {
  if (flags.dryRun) return showReview(session, name, asked);
  const store = await session.store(name);
  const choice = await choiceFrom(session, store, flags);
  const folder = await ExportFolder.open(store, dir);
  let begun: string | undefined;
  let isWhole = false;
  const deliver: Deliver = async (exported) => {
    begun = exported.request;
    await folder.fill(exported);
    isWhole = true;
  };
  const exporting =
    asked.who === undefined
      ? store.answerAccess(asked.request, deliver, choice)
      : store.exportPerson(asked.who, { ...choice, ...filingFrom(flags), request: asked.request, deliver });
  const exported = await exporting.catch(async (error: unknown) => {
    if (begun === undefined) throw error;
    if (isWhole && !hasCode(error, "wrong_status", "export_outdated")) {
      throw unanswered(error, `${dir} is whole, but its request may still be open: forgetgate register show ${begun}`);
    }
    await folder.discard();
    if (hasCode(error, "wrong_status")) throw error;
    throw unanswered(error, `The files were removed, and the request is open: forgetgate access answer ${begun} DIR`);
  });
  for (const line of notesOn(exported)) session.note(line);
  const { files } = folder;
  const { request, withheld, lost, otherOpen } = exported;
  session.result({ request, files, withheld, lost, otherOpen }, () => [
    `Wrote ${count(files.length, "file")} to ${dir}. No erasure reaches this copy.`,
    `Access request ${request} is complete.`,
  ]);
}

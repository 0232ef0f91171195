import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { StoreClient } from "../../client/client.ts";
import { connect } from "../../client/connect.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import { failed, hasCode } from "../../kernel/errors/errors.ts";
import { explanationLines } from "../output/explanation-lines.ts";
import { requestLines } from "../output/request-output.ts";

/** Tells one chapter of the story. */
export type Narrator = (title: string, lines: readonly string[]) => void;

const PRIVATE_NOTE = "Sample patient 042 was treated for asthma in March.";
const CORRECTION = "Clinic visits in March: 118, with no patient details.";

/** The gate's reason. The demo fails if there is no refusal to report. */
async function refusalOf(attempt: Promise<unknown>, code: ErrorCode): Promise<string> {
  try {
    await attempt;
  } catch (error) {
    if (hasCode(error, code)) return `Refused: ${error.message}`;
    throw error;
  }
  throw failed("demo_failed", `The gate allowed what it should have refused as ${code}.`);
}

async function tellStory(store: StoreClient, tell: Narrator): Promise<void> {
  const note = await store.save("note", PRIVATE_NOTE);
  const report = await store.derive("report", [note], ([source]) => `March report. ${source.text()}`);
  const correction = await store.save("report", CORRECTION);
  const review = { key: "first", actor: "sample-reviewer", reason: "Figures checked", purpose: "publication" };
  await store.accept("review", { ...review, roots: [report], expected: null });
  tell("1. Save a private note, a report derived from it, a correction and a review", [
    `note:       ${PRIVATE_NOTE}`,
    `report:     ${(await store.read(report)).text()}`,
    `correction: ${CORRECTION}`,
    "review:     accepts the first report for publication",
  ]);

  const roots = { revisions: [note] };
  tell("2. Preview forgetting the note", explanationLines(await store.preview(roots)));
  tell("3. Approve, and forget", requestLines(await store.forget(roots, { approve: true })));

  tell("4. Read the report by its old reference", [await refusalOf(store.read(report), "generation_retired")]);
  tell("5. Save the note again, as a stale worker would", [
    await refusalOf(store.save("note", PRIVATE_NOTE), "forgotten"),
  ]);

  const survivor = await store.read(correction, { rebind: true });
  if (survivor.text() !== CORRECTION) throw failed("demo_failed", "The correction did not survive intact.");
  tell("6. Rebind the correction and read it", [
    `Intact in generation ${survivor.reference.generation}: ${survivor.text()}`,
  ]);
}

/** Runs a real Forget in a temporary folder, which is removed afterwards. */
export async function runDemo(tell: Narrator): Promise<void> {
  const dir = await mkdtemp(join(tmpdir(), "forgetgate-demo-"));
  try {
    const client = await connect(dir);
    await tellStory(client.store("clinic"), tell).finally(client.close);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

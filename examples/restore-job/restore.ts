import { ForgetgateError, type StoreClient } from "forgetgate";
import type { Row, Snapshot } from "./snapshot.ts";

/** The rows that may be put back. If the gate cannot answer, this throws, and nothing is restored. */
export async function admittedRows(store: StoreClient, snapshot: Snapshot, salvage: boolean): Promise<readonly Row[]> {
  const admission = await store.admit({ purpose: "restore", generation: snapshot.generation });
  if (!admission.allow && !(salvage && admission.code === "generation_retired")) {
    throw new ForgetgateError("refused", admission.code, admission.reason, { next: admission.next });
  }
  // A delete keeps the generation, so ask about each row too.
  const standings = await store.rebind(snapshot.rows.map(({ reference }) => reference));
  return snapshot.rows.filter((_, index) => standings[index]?.status === "current");
}

import type { StoreClient } from "../../client/client.ts";
import { samplePerson } from "./sample-memory.ts";

const TITLES = ["Sample lease", "Sample service agreement", "Sample confidentiality agreement"];

const TEXT = [
  "This is a sample, made up to show how Forgetgate keeps a signed document.",
  "1. The first party provides the service described in the schedule.",
  "2. The second party pays for it within thirty days of each invoice.",
].join("\n\n");

/** Records a document with two signers, up to the given state, and gives its id. */
export async function saveDocument(
  { documents }: StoreClient,
  number: number,
  state: "open" | "completed" | "declined",
): Promise<string> {
  const { id, signers } = await documents.create({
    title: `${TITLES[number % TITLES.length]} ${number}`,
    text: `${TEXT}\n\nSample number ${number}.`,
    signers: [2 * number, 2 * number + 1].map((person) => ({
      name: `Sample Signer ${person}`,
      address: samplePerson(person),
    })),
  });
  for (const [index, { id: signer }] of signers.entries()) {
    await documents.record(id, { kind: "sent", signer, detail: "by-email" });
    if (index > 0 && state !== "completed") continue;
    const particulars = { typedName: `Sample Signer ${2 * number + index}` };
    await documents.record(id, { kind: "signed", signer, method: "typed", particulars });
  }
  const signer = state === "declined" ? signers.at(-1)?.id : undefined;
  if (state !== "open") await documents.finish(id, { outcome: state, signer });
  return id;
}

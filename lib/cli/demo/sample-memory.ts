import type { Reference } from "../../client/calls/reference.ts";
import type { StoreClient } from "../../client/client.ts";
import type { SaveItem } from "../../client/methods/saving.ts";

const TOPICS = ["a late delivery", "a refund", "a changed address", "an invoice", "a lost password", "a new plan"];
const EMBEDDING_BYTES = 3072;

const padded = (number: number, digits = 3): string => String(number).padStart(digits, "0");

export const samplePerson = (number: number): string => `sample-${padded(number)}@example.com`;

export const sampleChat = (person: number, chat: number): string => `chat/${padded(person)}-${padded(chat, 2)}`;

function conversation(person: number, chat: number, first: number): SaveItem[] {
  const id = sampleChat(person, chat);
  const topic = TOPICS[(person + chat) % TOPICS.length];
  const chunks = Array.from({ length: 2 + ((person + chat) % 3) }, (_, chunk) => ({
    id: `${id.replace("chat", "embedding")}-${chunk + 1}`,
    content: Buffer.alloc(EMBEDDING_BYTES, `${id} ${chunk}`),
    dependencies: [first],
  }));
  return [
    { id, content: `Sample chat ${id} about ${topic}.\n`.repeat(40 + 17 * chat), about: [samplePerson(person)] },
    { id: id.replace("chat", "summary"), content: `In ${id}, they asked about ${topic}.`, dependencies: [first] },
    ...chunks,
  ];
}

/** What a support assistant keeps about one person: chats, and what it derives from them. Gives the summaries. */
export async function savePerson(store: StoreClient, person: number, chats: number): Promise<Reference[]> {
  const items: SaveItem[] = [];
  for (let chat = 1; chat <= chats; chat++) items.push(...conversation(person, chat, items.length));
  const summaries = items.flatMap(({ id }, index) => (id.startsWith("summary/") ? index : []));
  items.push({ id: `profile/${padded(person)}`, content: { sample: person, chats }, dependencies: summaries });
  const saved = await store.saveMany(items);
  await store.alias(samplePerson(person), [`user-${padded(person)}`]);
  return saved.filter(({ id }) => id.startsWith("summary/"));
}

/** A report over several people's summaries, which a reviewer has accepted for publication. */
export async function saveReport(store: StoreClient, week: number, summaries: readonly Reference[]): Promise<void> {
  const name = `week-${padded(week, 2)}`;
  const report = await store.save(`report/${name}`, `Sample support report, ${name}.`, { dependencies: summaries });
  const review = { key: "first", actor: "sample-reviewer", reason: "Figures checked", purpose: "publication" };
  await store.accept(`review/${name}`, { ...review, roots: [report], expected: null });
}

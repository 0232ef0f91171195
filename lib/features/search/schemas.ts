import { z } from "zod";
import { namedItem } from "../../forget/requests/schemas.ts";
import { UNREAD_CAUSES } from "../../forget/requests/search-words.ts";
import { MAX_PEOPLE } from "../../store/identifiers/identifier.ts";
import { identifier } from "../../store/identifiers/schemas.ts";
import { HIT_PLACES } from "./vocabulary.ts";

const MAX_TEXTS = 5000;
const MAX_TEXT_LENGTH = 1024;

export const searchQuery = z.strictObject({
  texts: z
    .array(z.string().max(MAX_TEXT_LENGTH))
    .max(MAX_TEXTS)
    .readonly()
    .optional()
    .describe("Each is found anywhere, also inside a word"),
  subjects: z
    .array(identifier)
    .max(MAX_PEOPLE)
    .readonly()
    .optional()
    .describe("People, each by any identifier. All their identifiers are found, as whole words."),
});

const foundItem = namedItem.extend({
  key: z.string().describe("Opaque, and the same in every search. `includeHits` takes it."),
  sequence: z.int().optional().describe("Of a stream: the number of the decision"),
  deleted: z.literal(true).optional().describe("It is deleted and its bytes are still stored. It has only its key."),
  reached: z.boolean().optional().describe("Whether the Forget takes it. Given only if one was named."),
});

export const searchHit = foundItem.extend({
  places: z.array(z.enum(HIT_PLACES)),
  terms: z.array(z.int()).describe("Up to 16 of those that it holds, numbered from 0: the texts, then the subjects"),
});

export const unreadItem = foundItem.extend({ cause: z.enum(UNREAD_CAUSES) });

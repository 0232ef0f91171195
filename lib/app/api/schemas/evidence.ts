import { documentId, messageId } from "../../../features/evidence/formats.ts";
import { store } from "../../../kernel/common/schemas.ts";

export const inDocumentPath = { store, document: documentId };
export const inMessagePath = { store, message: messageId };

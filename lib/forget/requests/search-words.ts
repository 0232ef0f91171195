/** Why a search could not read a record in full. */
export const UNREAD_CAUSES = ["compressed", "encrypted", "pdf", "media", "binary", "damaged"] as const;
export type UnreadCause = (typeof UNREAD_CAUSES)[number];

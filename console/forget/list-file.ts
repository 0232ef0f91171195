import { checkListSize } from "../../lib/features/people-list/files/sheet.ts";

export const LIST_FILE_TYPES = ".csv,.tsv,.txt,.xlsx";

export async function base64Of(list: File): Promise<string> {
  checkListSize(list.size);
  const bytes = new Uint8Array(await list.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

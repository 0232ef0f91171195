/** Graft's encoding as a string. Fields keep the order in which the caller set them. */
export function canonicalText(value: unknown): string {
  return JSON.stringify(value).replaceAll("</", "<\\/");
}

export function canonicalJson(value: unknown): Buffer {
  return Buffer.from(canonicalText(value));
}

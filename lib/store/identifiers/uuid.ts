const DIGITS = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
/** Without its hyphens a UUID looks like any other hex id, whose case may count. */
const UUID = new RegExp(`^(?:(?:urn:uuid:)?(${DIGITS})|\\{(${DIGITS})\\})$`, "i");

/** In lower case and without braces. */
export function canonicalUuid(text: string): string | undefined {
  const match = UUID.exec(text);
  return (match?.[1] ?? match?.[2])?.toLowerCase();
}

/** As iOS, SQL Server and Windows print it. */
export function uuidVariants(uuid: string): string[] {
  return [uuid.toUpperCase(), `{${uuid.toUpperCase()}}`, `{${uuid}}`];
}

export { count } from "../../kernel/common/count.ts";

/** Pads each column but the last to its widest cell. */
export function columns(rows: readonly (readonly (string | number)[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, String(cell).length);
  }
  return rows.map((row) =>
    row.map((cell, index) => String(cell).padEnd(index < row.length - 1 ? (widths[index] ?? 0) : 0)).join("  "),
  );
}

/** `ID@DIGEST`, the form that commands also accept. */
export function idAtRevision({ id, revision }: { readonly id: string; readonly revision: string }): string {
  return `${id}@${revision}`;
}

/** A listed revision, with what keeps it from being read or from being current. */
export function marked(item: {
  readonly id: string;
  readonly revision: string;
  readonly lost?: true;
  readonly superseded?: true;
}): string {
  return `${idAtRevision(item)}${item.lost ? " (lost)" : ""}${item.superseded ? " (superseded)" : ""}`;
}

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, "");
}

import type { NamedItem } from "../../forget/requests/named-item.ts";
import { IMAGES_ROOT } from "../../storage/layout.ts";

const FEW = 20;

/** A revision takes the form that commands accept. */
export function inWords({ kind, name, revision, key }: Partial<NamedItem>): string {
  if (name === undefined) return `the artifact with key ${key}`;
  if (kind === "revision") return `${name}@${revision}`;
  if (kind === "lost") return name.startsWith(IMAGES_ROOT) ? `what was in ${name}` : name;
  return `${kind === "content" ? "payload" : kind} ${name}`;
}

/** For a message. */
export function firstFew(names: readonly string[], total: number = names.length): string {
  const shown = names.slice(0, FEW);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

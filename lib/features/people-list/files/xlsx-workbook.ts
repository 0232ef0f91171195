import { posix } from "node:path";
import { ForgetgateError, invalid } from "../../../kernel/errors/errors.ts";
import { listTooLarge, type Sheet, type SheetCell } from "./sheet.ts";
import { displayer, readPatterns, type StoredCell } from "./xlsx-display.ts";
import { isTrue, Parts } from "./xlsx-parts.ts";
import { readSharedStrings, WorksheetReader } from "./xlsx-worksheet.ts";

/** Many cells can show one stored string, so the file's size does not bound this. */
const MAX_CHARACTERS = 32 * 2 ** 20;

interface PartLink {
  readonly id: string | undefined;
  /** Such as `worksheet` or `styles`. */
  readonly type: string;
  readonly path: string;
}

/** The parts to which a part refers. The package itself is the part with no name. */
function linksOf(parts: Parts, part: string): PartLink[] {
  const { dir, base } = posix.parse(part);
  const list = posix.join(dir, "_rels", `${base}.rels`);
  const links: PartLink[] = [];
  if (!parts.has(list)) return links;
  parts.read(list, {
    open(name, attribute) {
      if (name !== "Relationship") return;
      const path = posix.resolve("/", dir, attribute("Target") ?? "");
      links.push({ id: attribute("Id"), type: posix.basename(attribute("Type") ?? ""), path });
    },
  });
  return links;
}

const pathOf = (links: readonly PartLink[], wanted: string): string | undefined =>
  links.find(({ type }) => type === wanted)?.path;

function cellReader(
  parts: Parts,
  links: readonly PartLink[],
  counts1904: boolean,
): (cell: StoredCell) => SheetCell | undefined {
  const [stylesPath, stringsPath] = [pathOf(links, "styles"), pathOf(links, "sharedStrings")];
  const display = displayer(stylesPath ? readPatterns(parts, stylesPath) : [], counts1904);
  const strings = stringsPath && parts.has(stringsPath) ? readSharedStrings(parts, stringsPath) : [];
  let characters = 0;
  return (stored) => {
    const value = stored.type === "s" && stored.value ? strings[Number(stored.value)] : stored.value;
    if (stored.value && value === undefined) throw new Error("A cell refers to a string that is missing.");
    const cell = display({ ...stored, value });
    characters += Math.max(value?.length ?? 0, cell?.text.length ?? 0);
    if (characters > MAX_CHARACTERS) throw listTooLarge(`its cells hold more than ${MAX_CHARACTERS} characters`);
    return cell;
  };
}

function readSheets(parts: Parts): Sheet[] {
  const workbook = pathOf(linksOf(parts, ""), "officeDocument") ?? "xl/workbook.xml";
  const tabs: { name: string; hidden: boolean; id: string | undefined }[] = [];
  let counts1904 = false;
  parts.read(workbook, {
    open(element, attribute) {
      if (element === "workbookPr") counts1904 ||= isTrue(attribute("date1904"));
      if (element !== "sheet") return;
      const hidden = (attribute("state") ?? "visible") !== "visible";
      tabs.push({ name: attribute("name") ?? "", hidden, id: attribute("id") });
    },
  });
  if (tabs.length === 0) throw new Error("It has no sheets.");
  const links = linksOf(parts, workbook);
  const paths = new Map(links.map(({ id, path }) => [id, path]));
  const display = cellReader(parts, links, counts1904);
  return tabs.map(({ name, hidden, id }) => {
    const reader = new WorksheetReader(display);
    parts.read(paths.get(id) ?? "", reader);
    return { name, hidden, rows: reader.rows, hiddenColumns: reader.hiddenColumns, merged: reader.merged };
  });
}

export function readXlsx(bytes: Uint8Array): Sheet[] {
  try {
    return readSheets(new Parts(bytes));
  } catch (cause) {
    if (cause instanceof ForgetgateError) throw cause;
    throw invalid("unreadable_list", "The file is a zip archive, but not a readable xlsx workbook.", {
      cause,
      next: "Save it as xlsx or CSV UTF-8.",
    });
  }
}

import { readFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";

/** A workbook that openpyxl wrote, or the same as LibreOffice saved it. */
export const savedWorkbook = (name: "formats" | "hidden", writer: string) =>
  readFileSync(new URL(`../../fixtures/lists/${name}-${writer}.xlsx`, import.meta.url));

export const text = (address: string, value: string) => `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`;

/** A sheet's XML, from the XML of each row's cells. */
export const rows = (...cells: string[]) =>
  `<sheetData>${cells.map((each) => `<row>${each}</row>`).join("")}</sheetData>`;

/** For what no well-behaved program writes. */
export function workbook(sheets: Record<string, string>) {
  const numbered = Object.entries(sheets).map(([name, xml], index) => ({ name, xml, n: index + 1 }));
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${numbered.map(({ name, n }) => `<sheet name="${name}" sheetId="${n}" r:id="r${n}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${numbered.map(({ n }) => `<Relationship Id="r${n}" Type="${type}/worksheet" Target="worksheets/sheet${n}.xml"/>`).join("")}</Relationships>`,
    ...Object.fromEntries(
      numbered.map(({ xml, n }) => [`xl/worksheets/sheet${n}.xml`, `<worksheet>${xml}</worksheet>`]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level: 1 });
}

import { writeFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { collect } from "../../../lib/client/calls/pages.ts";
import { STORE } from "../../rig.ts";
import { type Area, feature, hasLength, table } from "./area.ts";
import { address, PER_PERSON, repeat, saveNotes, upTo } from "./samples.ts";

export const people: Area = {
  of: "revisions, 50 to a person",
  sizes: [10_000, 100_000],
  async prepare({ store }, size) {
    await saveNotes(store, size, (index) => Math.floor(index / PER_PERSON));
    await saveNotes(store, size / 10, () => -1, "chat");
    await store.cleanup();
    const [one, held, prolific] = [address(7), address(8), address(-1)];
    await store.hold({ subject: held });
    const request = await store.forget({ subject: prolific });
    return [
      feature({
        label: "Look up a person",
        job: 1,
        call: ({ store }) => store.person(one),
        command: () => ["people", "show", STORE, one],
        isRight: ({ status }) => status === "present",
      }),
      feature({
        label: "List their data",
        job: 1,
        call: ({ store }) => collect(store.about(one)),
        isRight: hasLength(PER_PERSON),
      }),
      feature({
        label: "List one hold",
        job: 1,
        call: ({ store }) => store.holds(),
        command: () => ["hold", "list", STORE],
        isRight: hasLength(1),
        page: ["holds", table("Holds")],
      }),
      feature({
        label: "Preview a person",
        job: 1,
        call: ({ store }) => store.preview({ subject: one }),
        command: () => ["preview", STORE, "--subject", one],
        isRight: ({ counts }) => counts.revisions === PER_PERSON + 1,
      }),
      feature({
        label: "Preview one who has a tenth",
        job: 10,
        call: ({ store }) => store.preview({ subject: prolific }),
        command: () => ["preview", STORE, "--subject", prolific],
        isRight: ({ items }) => items.length === size / 10 + 1,
        page: [`requests/${request.id}`, (page) => page.locator(".react-flow__node").first()],
      }),
      feature<{ files: unknown[] }>({
        label: "Export that one to files",
        job: 10,
        once: true,
        command: (path) => ["people", "export", STORE, prolific, path],
        isRight: ({ files }) => files.length === size / 10,
      }),
      feature({
        label: "Add an alias",
        job: 1,
        once: true,
        call: ({ store }) => store.alias(one, ["user-7"]),
        command: () => ["people", "alias", STORE, one, "user-7"],
      }),
      feature({
        label: "Erase a person, which verifies the store",
        job: 10,
        once: true,
        call: ({ store }) => store.forget({ subject: "user-7" }, { approve: true }),
        command: () => ["erase", STORE, "--subject", "user-7", "--yes"],
        isRight: ({ results }) => results[0]?.counts.revisions === PER_PERSON + 2,
      }),
    ];
  },
};

function workbook(cells: readonly string[]): Uint8Array {
  const rows = cells.map((cell, row) => `<row r="${row + 1}"><c r="A${row + 1}" t="str"><v>${cell}</v></c></row>`);
  const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  return zipSync({
    "xl/workbook.xml": strToU8(
      `<workbook xmlns:r="${relationships}"><sheets><sheet name="People" sheetId="1" r:id="one"/></sheets></workbook>`,
    ),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships><Relationship Id="one" Type="${relationships}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    ),
    "xl/worksheets/sheet1.xml": strToU8(`<worksheet><sheetData>${rows.join("")}</sheetData></worksheet>`),
  });
}

export const lists: Area = {
  of: "people in a list",
  sizes: [500, 5000],
  async prepare({ store, path: csv }, size) {
    await saveNotes(store, size, (index) => index);
    await store.cleanup();
    const subjects = upTo(size).map(address);
    const xlsx = workbook(subjects);
    writeFileSync(csv, ["email", ...subjects].join("\n"));
    const namesAll = (result: { people?: readonly unknown[] }): boolean => result.people?.length === size;
    return [
      feature({
        label: "Read a workbook",
        job: 10,
        call: ({ store }) => store.readPeopleList(xlsx),
        isRight: namesAll,
      }),
      feature({
        label: "Preview the list",
        job: 10,
        call: ({ store }) => store.preview({ subjects }, { limit: 20 }),
        command: () => ["erase", STORE, "--subjects", csv, "--dry-run"],
        isRight: namesAll,
      }),
      feature({
        label: "Erase the list",
        job: 10,
        once: true,
        call: ({ store }) => store.forget({ subjects }, { approve: true }),
        command: () => ["erase", STORE, "--subjects", csv, "--yes"],
        isRight: ({ results }) => results[0]?.counts.revisions === 2 * size,
      }),
      feature({
        label: "Look up one of them",
        job: 1,
        call: ({ store }) => store.person(address(7)),
        command: () => ["people", "show", STORE, address(7)],
        isRight: ({ entries }) => entries[0]?.people[0]?.outcome === "erased",
      }),
      feature({
        label: "Save notes about as many new people",
        job: 10,
        once: true,
        call: ({ store }) => saveNotes(store, size, (index) => size + index, "new"),
        isRight: hasLength(size),
      }),
    ];
  },
};

export const everywhere: Area = {
  of: "stores",
  sizes: [4, 40],
  async prepare({ client }, size) {
    const who = address(0);
    await repeat(size, (index) => saveNotes(client.store(index ? `store-${index}` : STORE), 10, (note) => note % 2));
    return [
      feature<{ stores: { status: string }[] }>({
        label: "Erase a person in every store",
        job: 10,
        once: true,
        async call({ client }) {
          const { items } = await client.forgetEverywhere(who);
          const filed = items.flatMap((item) => ("request" in item ? item.request : []));
          const ended = filed.map((request) => client.store(request.store).waitFor(request, { approve: true }));
          return { stores: await Promise.all(ended) };
        },
        command: () => ["erase", "--all-stores", "--subject", who, "--yes"],
        isRight: ({ stores }) => stores.filter(({ status }) => status === "complete").length === size,
      }),
    ];
  },
};

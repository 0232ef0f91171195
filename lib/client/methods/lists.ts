import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { checkListSize } from "../../features/people-list/files/sheet.ts";
import type { ListFormat } from "../../features/people-list/options.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { RequestLike } from "./requests.ts";

export type PeopleList = OutputOf<"readPeopleList">;
export type PeopleListOptions = Omit<InputOf<"readPeopleList">, "store" | "base64">;

export interface ListMethods {
  /** The people in a CSV file or an xlsx workbook. Erase them with `forget({ subjects }, { rowMap })`. */
  readPeopleList(file: Uint8Array, options?: PeopleListOptions): Promise<PeopleList>;
  /** The file from which a request was filed, with each row's outcome. Any other file is refused. */
  listWithOutcomes(
    request: RequestLike,
    file: Uint8Array,
    options?: { readonly format?: ListFormat | undefined },
  ): Promise<{ readonly format: ListFormat; readonly bytes: Uint8Array }>;
}

function encoded(file: Uint8Array): string {
  checkListSize(file.length);
  return Buffer.from(file).toString("base64");
}

export function listMethods(call: Call, store: string): ListMethods {
  return {
    readPeopleList: async (file, options) => call("readPeopleList", { ...options, store, base64: encoded(file) }),
    async listWithOutcomes(request, file, options) {
      const input = { ...options, store, request: idOf(request), base64: encoded(file) };
      const { format, base64 } = await call("listWithOutcomes", input);
      return { format, bytes: Buffer.from(base64, "base64") };
    },
  };
}

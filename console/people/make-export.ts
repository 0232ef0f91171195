import { Sha256 } from "@aws-crypto/sha256-js";
import type { PersonExport } from "../../lib/client/methods/access-requests.ts";
import {
  type ExportSubject,
  exportListing,
  listPersonData,
  type PersonListing,
} from "../../lib/client/methods/person-export.ts";
import { conflict } from "../../lib/kernel/errors/errors.ts";
import { retryingCall } from "../api/transport.ts";
import { save } from "../parts/download-button.tsx";
import { remedying } from "../parts/local-remedy.ts";
import { personZip } from "./person-zip.ts";

const REVIEW_AGAIN = "Look through the list again, and then export it.";

const withLocalRemedy = remedying({
  asker_unconfirmed:
    "If that is the person who asked, look them up under People, and choose this request for their export.",
  other_person: "Open the request itself, and answer it there.",
  export_outdated: `Do not hand over a file from this attempt. ${REVIEW_AGAIN}`,
  forgotten: REVIEW_AGAIN,
});

export const listForExport = (store: string, asked: ExportSubject): Promise<PersonListing> =>
  listPersonData(retryingCall, store, asked).catch(withLocalRemedy);

const contentsOf = ({ items }: PersonListing): string =>
  items.map(({ revision, aboutOthers, lost }) => `${revision} ${aboutOthers} ${lost}`).join();

export const haveSameItems = (a: PersonListing, b: PersonListing): boolean => contentsOf(a) === contentsOf(b);

/** Makes exactly the export that was reviewed. A second try at the same export records no second copy. */
export class ExportMaker {
  #attempt: { readonly contents: string; readonly listing: PersonListing; readonly key: string } | undefined;

  async make(store: string, asked: ExportSubject, reviewed: PersonListing, include: string[]): Promise<PersonExport> {
    const now = await listForExport(store, asked);
    if (!haveSameItems(reviewed, now) || now.request !== reviewed.request) {
      throw conflict(
        "export_outdated",
        "Their data or requests have changed since your review. Nothing was exported.",
        {
          next: REVIEW_AGAIN,
        },
      );
    }
    const contents = JSON.stringify([asked, contentsOf(now), include]);
    if (this.#attempt?.contents !== contents) this.#attempt = { contents, listing: now, key: crypto.randomUUID() };
    const { listing, key: idempotencyKey } = this.#attempt;
    const deliver = (exported: PersonExport): Promise<void> =>
      save(
        `${exported.request}.zip`,
        personZip(retryingCall, store, exported, () => new Sha256()),
      );
    return exportListing(retryingCall, store, listing, { include, deliver, idempotencyKey }).catch(withLocalRemedy);
  }
}

import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Manifest } from "../../kernel/graft/manifest.ts";
import type { Call } from "../transports/transport.ts";

export type StoreStatus = OutputOf<"storeStatus">;
export type Limits = StoreStatus["limits"];

export interface StoreMethods {
  /** Creates the store unless it exists. A first save does the same. */
  create(): Promise<StoreStatus>;
  status(): Promise<StoreStatus>;
  setLimits(changes: Partial<Limits>): Promise<Limits>;
  /**
   * With `verify: "all"`, every replacement and backup reads every survivor back, at any size of store. A ticket or a
   * case reference that matches one of the `ticketPatterns`, such as `DSR-#`, is kept for good.
   */
  configure(settings: Omit<InputOf<"configure">, "store">): Promise<StoreStatus>;
  /** Graft's manifest of the store. */
  manifest(): Promise<Manifest>;
}

export function storeMethods(call: Call, store: string): StoreMethods {
  return {
    create: () => call("createStore", { store }),
    status: () => call("storeStatus", { store }),
    setLimits: (changes) => call("setLimits", { ...changes, store }),
    configure: (settings) => call("configure", { ...settings, store }),
    async manifest() {
      let page = await call("manifest", { store });
      const { format, id } = page;
      const pages = [page.objects];
      while (page.next !== undefined) {
        page = await call("manifest", { store, offset: page.next });
        if (page.id !== id) throw conflict("store_changed", `Store ${store} changed while its manifest was read.`);
        pages.push(page.objects);
      }
      return { format, id, objects: pages.flat() };
    },
  };
}

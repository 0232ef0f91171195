import type { OutputOf } from "../../app/api/registry.ts";
import { restarting } from "../../features/transfer/refusals.ts";
import { withNextPage } from "../calls/check-pages.ts";
import type { Call } from "../transports/transport.ts";

export type Diagnosis = OutputOf<"doctor">;

export type CheckReport = Omit<OutputOf<"check">, "next"> & {
  readonly store: string;
  /** No new damage was found. Known losses are in `lost`, and the state of backups and requests in `findings`. */
  readonly intact: boolean;
};

export interface CheckOptions {
  /** Read and hash every byte. */
  readonly deep?: boolean;
  /** A managed backup's id, or "latest", to check in place of the live image. */
  readonly backup?: string;
  readonly onProgress?: (read: number, objects: number) => void;
}

export type ScrubReport = Omit<OutputOf<"scrub">, "finished"> & { readonly store: string };

export interface HealthMethods {
  /** Damage is reported, not thrown. */
  check(options?: CheckOptions): Promise<CheckReport>;
  /**
   * Reads every byte of the store and its managed backups, as the schedule does every 20 days. It goes on with a scrub
   * that was interrupted. Damage is reported, not thrown.
   */
  scrub(options?: { readonly onProgress?: (bytesRead: number) => void }): Promise<ScrubReport>;
  /** It answers while the gate denies access too. */
  doctor(): Promise<Diagnosis>;
  /** How far the scrub has got, and what waits for a deletion pass. */
  upkeep(): Promise<OutputOf<"upkeep">>;
}

export function healthMethods(call: Call, store: string): HealthMethods {
  const check = async ({ deep, backup, onProgress }: CheckOptions): Promise<CheckReport> => {
    let found = await call("check", { store, deep, backup });
    while (found.next) {
      onProgress?.(found.read, found.objects);
      found = withNextPage(found, await call("check", { store, deep, backup, after: found.next }));
    }
    const { next: _, ...report } = found;
    const onlyIndex = !backup && report.damaged > 0 && report.damage.every(({ kind }) => kind === "index");
    const remedy = onlyIndex ? `forgetgate cleanup ${store} --verify all` : report.remedy;
    return { store, intact: report.damaged === 0, ...report, remedy };
  };
  return {
    check: (options = {}) => restarting(() => check(options)),
    async scrub({ onProgress } = {}) {
      for (let resume = false; ; resume = true) {
        const { finished, ...report } = await call("scrub", { store, resume });
        if (finished) return { store, ...report };
        onProgress?.(report.bytesRead);
      }
    },
    doctor: () => call("doctor", { store }),
    upkeep: () => call("upkeep", { store }),
  };
}

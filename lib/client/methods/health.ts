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

export interface HealthMethods {
  /** Damage is reported, not thrown. */
  check(options?: CheckOptions): Promise<CheckReport>;
  /** It answers while the gate denies access too. */
  doctor(): Promise<Diagnosis>;
}

export function healthMethods(call: Call, store: string): HealthMethods {
  const check = async ({ deep, backup, onProgress }: CheckOptions): Promise<CheckReport> => {
    let found = await call("check", { store, deep, backup });
    while (found.next) {
      onProgress?.(found.read, found.objects);
      found = withNextPage(found, await call("check", { store, deep, backup, after: found.next }));
    }
    const { next: _, ...report } = found;
    return { store, intact: report.damaged === 0, ...report };
  };
  return {
    check: (options = {}) => restarting(() => check(options)),
    doctor: () => call("doctor", { store }),
  };
}

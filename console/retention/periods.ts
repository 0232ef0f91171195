import type { OutputOf } from "../../lib/app/api/registry.ts";

export type Settings = OutputOf<"retentionSettings">;

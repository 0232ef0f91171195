// The CLI and the console use this too, so nothing here may import Node's modules.

import { count } from "../../kernel/common/count.ts";
import type { FreedRequest } from "./preview-release.ts";

export const NO_REQUEST_FREED = "No approved request waits for this hold alone, so none will run.";

export function freedInWords({ freed, held, needsApproval }: FreedRequest): string {
  const items = count(freed, "item");
  const goes = needsApproval ? `Has grown, so needs a new approval to erase ${items}` : `Erases ${items}`;
  return held > 0 ? `${goes}, and waits for ${count(held, "more item")}` : goes;
}

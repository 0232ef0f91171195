import type { ReactNode } from "react";
import type { Difference } from "../../lib/features/retention/differences.ts";
import { differenceInWords } from "../../lib/features/retention/words.ts";
import { momentInWords } from "../parts/dates.ts";
import { Name } from "../parts/values.tsx";

/** Each setting that changes, with its old and its new value. */
export function Differences({ changed }: { changed: readonly Difference[] }): ReactNode {
  return (
    <div>
      {changed.map((difference, index) => (
        <div key={String(index)}>
          <Name>{`${differenceInWords(difference, momentInWords)}.`}</Name>
        </div>
      ))}
    </div>
  );
}

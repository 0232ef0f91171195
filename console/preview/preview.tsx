import { Alert } from "@mantine/core";
import type { ReactNode } from "react";
import { cautionsOf } from "../../lib/features/preview/cautions.ts";
import { count, figure } from "../parts/format.ts";
import { Figure } from "../parts/layout.tsx";
import { CautionAlerts } from "./caution-alerts.tsx";
import { Consequences, ListLink } from "./consequences.tsx";
import { countsInWords, itemsIn } from "./counts.ts";
import type { Explanation } from "./groups.ts";
import { Reach } from "./reach.tsx";

function OtherPeople({ others }: Pick<Explanation, "others">): ReactNode {
  const label = "Also about other people";
  if (!others) return <Figure label={label} value="–" note="Counted only when people are named" />;
  const link = (
    <ListLink text={`Shared with ${count(others.people, "other person", "other people")}`} rows={others.items} />
  );
  return (
    <Figure
      label={label}
      value={figure(others.revisions)}
      note={others.revisions > 0 ? link : "Nobody else’s data is caught up"}
    />
  );
}

function Figures({ counts, others, outside }: Explanation): ReactNode {
  return (
    <div className="figures">
      <Figure label="To erase" color="red" value={figure(itemsIn(counts))} note={countsInWords(counts)} />
      <Figure
        label="On hold"
        color={counts.held > 0 ? "yellow" : undefined}
        value={figure(counts.held)}
        note={counts.held > 0 ? "Kept until the hold ends" : "No hold applies"}
      />
      <OtherPeople others={others} />
      <Figure
        label="Outside copies"
        value={figure(outside.destinations.length + outside.copies.count)}
        note={`${count(outside.destinations.length, "system")}, ${count(outside.copies.count, "outstanding copy", "outstanding copies")}`}
      />
    </div>
  );
}

function Cautions(explanation: Explanation): ReactNode {
  const { store, counts, items, damaged, truncated, backups } = explanation;
  const added = items.filter((item) => item.added).length;
  return (
    <>
      {added > 0 && (
        <Alert color="yellow" title={`This has grown by ${count(added, "item")} since it was approved`}>
          Only the addition is listed below. Approving covers the whole.
        </Alert>
      )}
      {damaged.length > 0 && (
        <Alert color="red" title="Damaged data blocks this Forget">
          <ListLink
            text={count(damaged.length, "item")}
            rows={damaged.map(({ name, revision }) => ({ id: name, revision }))}
          />{" "}
          must be restored from a backup, or erased too.
        </Alert>
      )}
      <CautionAlerts store={store} cautions={cautionsOf(explanation)} />
      {truncated && (
        <Alert color="blue" title={`Only the first ${count(items.length, "item")} are listed`}>
          The totals are complete, and an approval covers all of them.
        </Alert>
      )}
      {itemsIn(counts) + counts.held + backups.length === 0 && (
        <Alert
          color="blue"
          title={
            counts.orphans ? `This only drops ${count(counts.orphans, "unused payload")}` : "There is nothing to erase"
          }
        >
          A request still bars any people it names from being saved later.
        </Alert>
      )}
    </>
  );
}

/** What a Forget would do: the totals, how it spreads, each item, and what it leaves. `children` follow the warnings. */
export function Preview({ explanation, children }: { explanation: Explanation; children?: ReactNode }): ReactNode {
  return (
    <>
      <Figures {...explanation} />
      <Cautions {...explanation} />
      {children}
      {explanation.items.length > 0 && <Reach items={explanation.items} />}
      <Consequences explanation={explanation} removes={itemsIn(explanation.counts) > 0} />
    </>
  );
}

import { Alert, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { countOutcomes, notFoundInWords } from "../../lib/forget/requests/outcome-words.ts";
import { count, figure } from "../parts/format.ts";
import { Figure } from "../parts/layout.tsx";
import { RequestLink } from "../requests/status.tsx";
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

function Cautions({
  store,
  counts,
  items,
  damaged,
  evidence,
  unanswered,
  people,
  truncated,
  backups,
}: Explanation): ReactNode {
  const notFound = countOutcomes(people ?? [])["nothing-found"];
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
      {evidence && evidence.redacts > 0 && (
        <Alert
          color="yellow"
          title={`This redacts ${count(evidence.redacts, "signed document or message", "signed documents or messages")}`}
        >
          Each loses its text and all its people, other signers included. Trails and certificates stay.
        </Alert>
      )}
      {unanswered && (
        <Alert color="yellow" title="Someone whom this erases is waiting for a copy of their data">
          <Group gap="xs">
            Answer this first, or there will be nothing left to export:
            {unanswered.map((id) => (
              <RequestLink key={id} request={{ store, id }} />
            ))}
          </Group>
        </Alert>
      )}
      {notFound > 0 && (
        <Alert color="yellow" title="Not found">
          {notFoundInWords(notFound)} Check the spelling, or try their user id or another store.
        </Alert>
      )}
      {truncated && (
        <Alert color="blue" title={`Only the first ${count(items.length, "item")} are listed`}>
          The totals are complete, and an approval covers all of them.
        </Alert>
      )}
      {itemsIn(counts) === 0 && backups.length > 0 && (
        <Alert color="yellow" title="Only the managed backups still have this">
          The store has lost it. Approving removes it from the backups, for good.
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

/** What a Forget would do: the totals, how it spreads, each item, and what it leaves. */
export function Preview({ explanation }: { explanation: Explanation }): ReactNode {
  return (
    <>
      <Figures {...explanation} />
      <Cautions {...explanation} />
      {explanation.items.length > 0 && <Reach items={explanation.items} />}
      <Consequences explanation={explanation} removes={itemsIn(explanation.counts) > 0} />
    </>
  );
}

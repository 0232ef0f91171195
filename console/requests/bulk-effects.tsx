import { Alert, List } from "@mantine/core";
import type { ReactNode } from "react";
import type { Review } from "../../lib/client/methods/register.ts";
import { type Cautions, cautionsInWords } from "../../lib/features/preview/cautions.ts";
import { sum } from "../../lib/kernel/common/collections.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, shortId } from "../parts/format.ts";
import { Name } from "../parts/values.tsx";
import { CautionAlerts } from "../preview/caution-alerts.tsx";
import { itemsIn } from "../preview/counts.ts";
import { useStore } from "../session/session.ts";
import type { Entry } from "./particulars.tsx";
import { StreamNames } from "./stream-names.tsx";

export function itemsOf({ request: { preview } }: Pick<Entry, "request">): number {
  return preview ? itemsIn(preview.counts) : 0;
}

function together(reviews: readonly Review[]): Cautions {
  const all = reviews.flatMap(({ cautions }) => cautions ?? []);
  return {
    redacts: sum(all, ({ redacts }) => redacts),
    heldRedacts: sum(all, ({ heldRedacts }) => heldRedacts),
    shared: sum(all, ({ shared }) => shared),
    otherPeople: sum(all, ({ otherPeople }) => otherPeople),
    unanswered: [...new Set(all.flatMap(({ unanswered }) => unanswered))],
    notFound: sum(all, ({ notFound }) => notFound),
    // Its alert speaks of the whole approval. A request's own line says it of that request.
    onlyInBackups: all.length > 0 && all.every(({ onlyInBackups }) => onlyInBackups),
  };
}

/** What approving the selected requests would do, with every warning that their own pages give. */
export function BulkEffects({ chosen, reviews }: { chosen: Entry[]; reviews: Review[] }): ReactNode {
  const entries = new Map(chosen.map((entry) => [entry.request.id, entry]));
  const changed = reviews.filter(
    ({ request }) => request.preview?.effect !== entries.get(request.id)?.request.preview?.effect,
  );
  const names = [...new Set(reviews.flatMap(({ streams }) => streams.names))];
  const unnamed = sum(reviews, ({ streams }) => streams.count - streams.names.length);
  const ticketOf = ({ request }: Pick<Review, "request">): ReactNode => {
    const ticket = entries.get(request.id)?.ticket;
    return ticket && <Name>{ticket}</Name>;
  };
  const warned = reviews
    .map(({ request, cautions }) => ({ request, lines: cautions ? cautionsInWords(cautions, request) : [] }))
    .filter(({ lines }) => lines.length > 0);
  return (
    <>
      {changed.length > 0 && (
        <Alert color="yellow" title={`The effect of ${count(changed.length, "request")} has changed`}>
          The figures below are the new ones, and have not been approved.
        </Alert>
      )}
      <DataTable
        label="Selected requests"
        rows={reviews}
        height={240}
        empty="None is selected."
        columns={[
          { title: "Request", width: 100, cell: ({ request }) => shortId(request.id) },
          { title: "Ticket", cell: ticketOf },
          { title: "To erase", width: 90, right: true, cell: (review) => figure(itemsOf(review)) },
          {
            title: "On hold",
            width: 90,
            right: true,
            cell: ({ request }) => figure(request.preview?.counts.held ?? 0),
          },
        ]}
      />
      {warned.length > 0 && (
        <Alert color="yellow" title={`Look closely at ${count(warned.length, "request")}`}>
          <List size="sm" mah={160} style={{ overflowY: "auto" }} tabIndex={0} aria-label="Warnings">
            {warned.map((each) => (
              <List.Item key={each.request.id}>
                <b>{ticketOf(each) ?? shortId(each.request.id)}</b> {each.lines.join("; ")}.
              </List.Item>
            ))}
          </List>
        </Alert>
      )}
      <CautionAlerts store={useStore()} cautions={together(reviews)} />
      <StreamNames names={names} total={names.length + unnamed} />
    </>
  );
}

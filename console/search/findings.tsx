import { Alert, Badge, Checkbox, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Found, SearchHit, UnreadItem } from "../../lib/client/methods/searching.ts";
import { aliasesInWords, termsInWords, unreadInWords } from "../../lib/features/search/vocabulary.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, words } from "../parts/format.ts";
import { When } from "../parts/values.tsx";
import { ListLink } from "../preview/consequences.tsx";
import { PayloadLink } from "./payload-link.tsx";

/** The keys of the hits that someone has ticked. */
export interface HitChoice {
  readonly keys: ReadonlySet<string>;
  /** Whether a hit gets a box to tick. */
  offers(hit: SearchHit): boolean;
  onChange(keys: ReadonlySet<string>): void;
}

function nameOf({ kind, name, deleted, sequence }: SearchHit | UnreadItem): string {
  if (deleted) return "A deleted item that is still stored";
  if (kind === "content") return "A payload that no revision names";
  if (kind === "stream") return `Stream ${name}, decision ${sequence}`;
  return name ?? "An item that damage hides";
}

function HitName({ hit }: { hit: SearchHit }): ReactNode {
  const { kind, name, revision } = hit;
  return kind === "revision" && name && revision ? <PayloadLink id={name} revision={revision} /> : nameOf(hit);
}

function Tick({ hit, choice }: { hit: SearchHit; choice: HitChoice }): ReactNode {
  const toggle = (): void => {
    const keys = new Set(choice.keys);
    if (!keys.delete(hit.key)) keys.add(hit.key);
    choice.onChange(keys);
  };
  return <Checkbox aria-label={`Erase ${nameOf(hit)} too`} checked={choice.keys.has(hit.key)} onChange={toggle} />;
}

function Fate({ hit, choice }: { hit: SearchHit; choice: HitChoice | undefined }): ReactNode {
  if (hit.reached) return <Badge color="gray">Takes it</Badge>;
  return choice?.keys.has(hit.key) ? <Badge color="red">Takes it too</Badge> : <Badge color="yellow">Leaves it</Badge>;
}

function hitsInWords(hits: readonly SearchHit[]): string {
  if (hits.length === 0) return "No hit is stored.";
  if (hits.every(({ reached }) => reached === undefined)) return `${count(hits.length, "hit")}.`;
  const left = hits.filter(({ reached }) => !reached).length;
  return left === 0
    ? `${count(hits.length, "hit")}, and no undeclared copy.`
    : `${count(hits.length, "hit")}, with ${count(left, "undeclared copy", "undeclared copies")} that an erasure leaves.`;
}

function Gaps({ summary, unread }: Found): ReactNode {
  const causes = unreadInWords(summary.unread);
  if (!causes && summary.aliases === 0) return null;
  const rows = unread.map((item) => ({ id: nameOf(item), revision: item.revision }));
  return (
    <Alert color="yellow" title="The search may have missed something">
      {causes && (
        <Text>
          It could not read <ListLink text={causes} rows={rows} />.
        </Text>
      )}
      {summary.aliases > 0 && <Text>{aliasesInWords(summary.aliases)}</Text>}
    </Alert>
  );
}

/** What a search found, undeclared copies first, and what it could not read. It goes inside a `Panel`. */
export function Findings({ found, choice }: { found: Found; choice?: HitChoice | undefined }): ReactNode {
  const { summary, hits } = found;
  const rows = hits.toSorted((a, b) => Number(a.reached ?? false) - Number(b.reached ?? false));
  return (
    <>
      <div role="status">
        <Text fw={600}>{hitsInWords(hits)}</Text>
        <Text c="dimmed">
          Searched {count(summary.records, "record")} for {termsInWords(summary)}, as of <When at={summary.at} />.
          {summary.deleted > 0 && " Hits in deleted items are shown only to approvers."} Backups and outside copies were
          not searched.
        </Text>
      </div>
      <Gaps {...found} />
      {hits.length > 0 && (
        <DataTable
          label="Hits"
          rows={rows}
          height={400}
          empty="No hit is stored."
          columns={[
            choice !== undefined && {
              title: "Add",
              width: 56,
              cell: (hit) => !hit.reached && choice.offers(hit) && <Tick hit={hit} choice={choice} />,
            },
            { title: "Item", cell: (hit) => <HitName key={hit.key} hit={hit} /> },
            hits.some(({ reached }) => reached !== undefined) && {
              title: "An erasure",
              width: 130,
              cell: (hit) => <Fate hit={hit} choice={choice} />,
            },
            { title: "Found in", width: 180, cell: ({ places }) => words(places.join(", ")) },
          ]}
        />
      )}
    </>
  );
}

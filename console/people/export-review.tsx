import { Alert, Badge, Checkbox, Group, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { PersonExport } from "../../lib/client/methods/access-requests.ts";
import type { PersonalRevision } from "../../lib/client/methods/people.ts";
import type { ExportSubject, PersonListing } from "../../lib/client/methods/person-export.ts";
import { isShared } from "../../lib/client/methods/shared-items.ts";
import { sum } from "../../lib/kernel/common/collections.ts";
import { ActionButton, PRIMARY } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, shortId, size } from "../parts/format.ts";
import { Facts, Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { useMay, useStore } from "../session/session.ts";
import { DATA_COLUMNS } from "./data-columns.tsx";
import { ExportMaker, haveSameItems, listForExport } from "./make-export.ts";

interface ReviewProps {
  readonly listing: PersonListing;
  /** The digests of the shared revisions that are ticked. */
  readonly included: ReadonlySet<string>;
}

function factsOf({ listing: { items, request }, included }: ReviewProps): Record<string, ReactNode> {
  const exported = items.filter((item) => !item.lost && (!item.aboutOthers || included.has(item.revision)));
  const shared = exported.filter(isShared).length;
  const withheld = items.filter(isShared).length - shared;
  const lost = items.filter((item) => item.lost).length;
  return {
    "In the zip": `${count(exported.length, "revision")}, ${size(sum(exported, (item) => item.size))}`,
    "Others’ data in it": shared > 0 ? `${count(shared, "revision")}, whole and with ids` : "None that was declared",
    Withheld: withheld > 0 && `${figure(withheld)} also about others. The index gives only the reason and the day.`,
    Lost: lost > 0 && `${figure(lost)} that can no longer be read`,
    Answers: request ? `Access request ${shortId(request)}, which it closes` : "A new entry in the register",
  };
}

function Items({
  listing,
  included,
  onIncluded,
}: ReviewProps & { onIncluded?: (all: Set<string>) => void }): ReactNode {
  const fateOf = (item: PersonalRevision): ReactNode => {
    if (item.lost) return <Badge color="red">Lost</Badge>;
    if (!item.aboutOthers) return "Included";
    if (!onIncluded) return <Badge color="yellow">Also about others</Badge>;
    const toggle = (): void => {
      const all = new Set(included);
      if (!all.delete(item.revision)) all.add(item.revision);
      onIncluded(all);
    };
    return (
      <Checkbox
        label="Also about others"
        aria-label={`Include ${item.id}, which is also about others`}
        checked={included.has(item.revision)}
        onChange={toggle}
      />
    );
  };
  return (
    <DataTable
      label="What the export holds"
      rows={listing.items.toSorted((a, b) => Number(b.aboutOthers) - Number(a.aboutOthers))}
      height={440}
      empty="There is nothing to export. The zip will have only an empty index."
      columns={[...DATA_COLUMNS, { title: "Include", width: 190, cell: fateOf }]}
    />
  );
}

function Done({ exported: { revisions, copy } }: { exported: PersonExport }): ReactNode {
  return (
    <Alert color="green" title="The export is made, and the request is answered" role="status">
      It has {count(revisions.length, "revision")}. Forgetgate sends nothing to the person: that is your job.
      {copy && " The zip is recorded as an outside copy. Have it marked destroyed once you have deleted yours."}
    </Alert>
  );
}

function Review({ asked, onDone }: { asked: ExportSubject; onDone: (exported: PersonExport) => void }): ReactNode {
  const store = useStore();
  const mayExport = useMay()("recordPersonExport");
  const [request, setRequest] = useState(asked.request);
  const [included, setIncluded] = useState<ReadonlySet<string>>(new Set());
  // The list as it was when the dialog opened. If it changes behind the dialog, it needs another look.
  const [reviewed, setReviewed] = useState<PersonListing>();
  const [maker] = useState(() => new ExportMaker());
  const subject = { who: asked.who, request, answerOpen: true };
  // What is being reviewed must not change by itself.
  const query = useQuery({
    queryKey: ["export", store, subject],
    queryFn: () => listForExport(store, subject),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return (
    <Loaded query={query}>
      {(listing) => {
        const { items, known, otherOpen } = listing;
        const include = items.filter((item) => included.has(item.revision)).map(({ revision }) => revision);
        const facts = <Facts facts={factsOf({ listing, included })} />;
        return (
          <>
            {!known && (
              <Alert color="yellow" title="The store knows nobody to export">
                Check the spelling, and whether their data is under another identifier.
              </Alert>
            )}
            {asked.request === undefined && otherOpen.length > 0 && (
              <NativeSelect
                label="The access request to answer"
                description="Others for this identifier stay open."
                maw={340}
                data={[listing.request ?? "", ...otherOpen].map((id) => ({ value: id, label: shortId(id) || "None" }))}
                value={listing.request ?? ""}
                onChange={(event) => setRequest(event.target.value || undefined)}
              />
            )}
            <Items listing={listing} included={included} onIncluded={mayExport ? setIncluded : undefined} />
            <Group justify="space-between" align="end">
              {facts}
              {mayExport ? (
                <ActionButton
                  label="Export as a zip…"
                  onOpen={() => setReviewed(listing)}
                  disabled={reviewed === undefined || !haveSameItems(reviewed, listing)}
                  button={PRIMARY}
                  title="Make this export?"
                  confirm="Download the zip"
                  run={() => maker.make(store, subject, listing, include)}
                  onDone={onDone}
                >
                  {facts}
                  <Text>
                    No Forget reaches the zip. Unless it is empty, it is recorded as an outside copy that you made.
                  </Text>
                </ActionButton>
              ) : (
                <Text c="dimmed">Someone with the role read makes the export.</Text>
              )}
            </Group>
          </>
        );
      }}
    </Loaded>
  );
}

/** Shows what a person's export would hold, and makes it. `asked` is a person, or an open access request. */
export function ExportReview({ asked }: { asked: Pick<ExportSubject, "who" | "request"> }): ReactNode {
  const [exported, setExported] = useState<PersonExport>();
  if (exported) return <Done exported={exported} />;
  return (
    <Panel
      title="Review the export"
      about="An item that is also about others is withheld unless it is ticked. Forgetgate goes by what was declared, and does not read the text."
    >
      <Review asked={asked} onDone={setExported} />
    </Panel>
  );
}

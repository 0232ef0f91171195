import { Checkbox, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { InputOf } from "../../lib/app/api/registry.ts";
import type { SearchHit } from "../../lib/client/methods/searching.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, PRIMARY } from "../parts/action-dialog.tsx";
import { count } from "../parts/format.ts";
import { Loaded } from "../parts/states.tsx";
import { Preview } from "../preview/preview.tsx";
import { FilingFields, filingOf } from "../requests/filing-fields.tsx";
import { requestPath } from "../requests/status.tsx";
import { SearchPanel } from "../search/search-panel.tsx";
import type { Search } from "../search/use-search.ts";
import { useStore } from "../session/session.ts";
import { EverywhereButton } from "./everywhere.tsx";
import type { PeopleList } from "./list-upload.tsx";
import { PeopleTable } from "./people.tsx";

export type Roots = InputOf<"forget">["roots"];

interface DraftProps {
  readonly roots: Roots;
  readonly list?: PeopleList | undefined;
  readonly search: Search;
}

/** A hit in a decision takes its whole stream. */
function withHits(roots: Roots, hits: readonly SearchHit[]): Roots {
  if (hits.length === 0) return roots;
  const streams = hits.flatMap(({ kind, name = "" }) => (kind === "stream" ? name : []));
  return {
    ...roots,
    revisions: hits.flatMap(({ kind, name: id = "", revision = "" }) => (kind === "revision" ? { id, revision } : [])),
    streams: [...new Set([...(roots.streams ?? []), ...streams])],
  };
}

function searchInWords({ run, chosen }: Search): string {
  if (!run.isSuccess) return "No search was made, and the receipt will say so.";
  const added = chosen.length > 0 ? ` It takes ${count(chosen.length, "hit")} that you added.` : "";
  return `The request cites your search, so its approver can see the hits.${added}`;
}

function FileRequest({ roots, list, search }: DraftProps): ReactNode {
  const store = useStore();
  const navigate = useNavigate();
  const [who, other] = roots.subjects ?? [];
  return (
    <Group component="section" aria-label="Next step" className="panel decision" data-calm justify="space-between">
      <Stack gap={0}>
        <Text fw={650}>This is only a preview</Text>
        <Text c="dimmed">A request erases nothing until it is approved.</Text>
      </Stack>
      <Group gap="xs">
        {who !== undefined && other === undefined && !list && <EverywhereButton who={String(who)} />}
        <ActionButton
          label="Request this Forget…"
          button={{ ...PRIMARY, disabled: search.run.isPending }}
          title="Request this Forget"
          confirm="Send for approval"
          run={(fields, idempotencyKey) => {
            const verify = fields.verify === undefined ? undefined : "all";
            const options = { rowMap: list?.rowMap, search: search.run.data, ...filingOf(fields) };
            return call("forget", { store, roots, verify, ...options }, { idempotencyKey });
          }}
          onDone={(request) => navigate(requestPath(request))}
        >
          <FilingFields regime={roots.subjects ? "gdpr" : "none"} />
          <Checkbox
            name="verify"
            label="Check every byte that survives"
            description="Not only those that it rewrites. In a large store this takes much longer."
          />
          <Text c="dimmed">{searchInWords(search)}</Text>
        </ActionButton>
      </Group>
    </Group>
  );
}

/** A Forget before it is filed: the search, the preview with any hits that were added, and the way to file it. */
export function Draft({ roots: named, list, search }: DraftProps): ReactNode {
  const roots = withHits(named, search.chosen);
  const preview = useCall("preview", { store: useStore(), roots }, { refetchOnWindowFocus: false });
  return (
    <>
      {!named.everything && <SearchPanel search={search} offersChoice />}
      <Loaded query={preview}>
        {(explanation) => (
          <>
            {list && <PeopleTable named={list.people} people={explanation.people} />}
            <Preview explanation={explanation} />
            <FileRequest roots={roots} list={list} search={search} />
          </>
        )}
      </Loaded>
    </>
  );
}

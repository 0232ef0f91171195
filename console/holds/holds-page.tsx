import type { ReactNode } from "react";
import { useKept } from "../api/kept.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { TicketPatternButton } from "../requests/ticket-patterns.tsx";
import { useMay } from "../session/session.ts";
import { HoldsTable } from "./holds-table.tsx";
import { PlaceHold } from "./place-hold.tsx";

export function HoldsPage(): ReactNode {
  const may = useMay();
  const [who, setWho] = useKept<string>("person");
  return (
    <Page
      title="Legal holds"
      about="Held data, and what it was made from, stays through any Forget until the hold is released."
      actions={
        <>
          <TicketPatternButton />
          {may("placeHold") && <PlaceHold />}
        </>
      }
    >
      <Panel
        flush
        title="In force"
        about={who && "Every hold that keeps any of this person’s data."}
        actions={<SearchForm label="Person" value={who} onSearch={setWho} />}
      >
        <HoldsTable keeping={who} />
      </Panel>
    </Page>
  );
}

import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { EVERY_STORE, hasRole } from "../../lib/kernel/access/roles.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { KeptPatterns, TicketPatternButton } from "../requests/ticket-patterns.tsx";
import { useSession } from "../session/session.ts";
import { StaffPanel } from "./staff-panel.tsx";

export function SettingsPage(): ReactNode {
  return (
    <Page title="Settings" about="What lets a reader tell requests, holds and actors apart.">
      <Panel title="Tickets and case references" actions={<TicketPatternButton />}>
        <KeptPatterns />
      </Panel>
      {hasRole(useSession().caller, EVERY_STORE, "owner") ? (
        <StaffPanel />
      ) : (
        <Panel title="Staff names">
          <Text>
            A name is recorded at sign-in. It serves every store, so only an owner of all can change or erase it.
          </Text>
        </Panel>
      )}
    </Page>
  );
}

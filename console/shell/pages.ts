import {
  Activity,
  ArchiveRestore,
  CalendarClock,
  Eraser,
  ExternalLink,
  FileSignature,
  Files,
  HeartPulse,
  Inbox,
  type LucideIcon,
  Scale,
  ScrollText,
  Settings,
  UserSearch,
} from "lucide-react";
import type { ComponentType } from "react";
import type { OperationName } from "../../lib/app/api/registry.ts";
import { ArtifactsPage } from "../artifacts/artifacts-page.tsx";
import { DocumentsPage } from "../documents/documents-page.tsx";
import { ForgetPage } from "../forget/forget-page.tsx";
import { HoldsPage } from "../holds/holds-page.tsx";
import { OutsidePage } from "../outside/outside-page.tsx";
import { PeoplePage } from "../people/people-page.tsx";
import { ActivityPage } from "../requests/activity-page.tsx";
import { RegisterPage } from "../requests/register-page.tsx";
import { RetentionPage } from "../retention/retention-page.tsx";
import { SettingsPage } from "../settings/settings-page.tsx";
import { BackupsPage } from "../stores/backups-page.tsx";
import { JournalPage } from "../stores/journal-page.tsx";
import { StatusPage } from "../stores/status-page.tsx";

export interface StorePage {
  readonly path: string;
  readonly label: string;
  readonly icon: LucideIcon;
  /** The page is offered to whoever may call this. */
  readonly needs: OperationName;
  readonly Component: ComponentType;
}

export const SECTIONS: Readonly<Record<string, readonly StorePage[]>> = {
  Erasure: [
    { path: "requests", label: "Requests", icon: Inbox, needs: "listRegister", Component: RegisterPage },
    { path: "forget", label: "Start a Forget", icon: Eraser, needs: "forget", Component: ForgetPage },
    { path: "holds", label: "Legal holds", icon: Scale, needs: "listHolds", Component: HoldsPage },
    { path: "outside", label: "Outside copies", icon: ExternalLink, needs: "listCopies", Component: OutsidePage },
  ],
  Records: [
    { path: "artifacts", label: "Artifacts", icon: Files, needs: "listRevisions", Component: ArtifactsPage },
    { path: "people", label: "People", icon: UserSearch, needs: "listAbout", Component: PeoplePage },
    { path: "documents", label: "Documents", icon: FileSignature, needs: "listDocuments", Component: DocumentsPage },
    {
      path: "retention",
      label: "Retention",
      icon: CalendarClock,
      needs: "retentionSettings",
      Component: RetentionPage,
    },
  ],
  Store: [
    { path: "backups", label: "Backups", icon: ArchiveRestore, needs: "listBackups", Component: BackupsPage },
    { path: "journal", label: "Journal", icon: ScrollText, needs: "exportJournal", Component: JournalPage },
    { path: "activity", label: "Activity", icon: Activity, needs: "listRequests", Component: ActivityPage },
    { path: "status", label: "Status", icon: HeartPulse, needs: "doctor", Component: StatusPage },
    { path: "settings", label: "Settings", icon: Settings, needs: "configure", Component: SettingsPage },
  ],
};

export const PAGES: readonly StorePage[] = Object.values(SECTIONS).flat();

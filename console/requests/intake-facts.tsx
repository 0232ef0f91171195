import type { ReactNode } from "react";
import { intakeFigures } from "../../lib/features/receipts/statements.ts";
import type { Intake, RequestKind } from "../../lib/forget/requests/request.ts";
import { Facts } from "../parts/layout.tsx";

export function IntakeFacts({ intake, kind }: { intake: Intake; kind?: RequestKind }): ReactNode {
  return <Facts facts={Object.fromEntries(intakeFigures(intake, kind))} />;
}

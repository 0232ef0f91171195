import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { END_REASON_CODES, END_REASONS, type EndReason } from "../../lib/forget/requests/end-reasons.ts";
import type { Fields } from "../parts/action-dialog.tsx";

/** Only the retention policy gives `settings-changed`. */
const CHOICES = END_REASON_CODES.filter((code) => code !== "settings-changed").map((value) => ({
  value,
  label: END_REASONS[value],
}));

export function EndReasonField(): ReactNode {
  return (
    <NativeSelect
      name="reasonCode"
      label="Reason"
      description="Kept for good, in the register and the receipt."
      data={[{ value: "", label: "Choose a reason" }, ...CHOICES]}
      required
    />
  );
}

export const endingOf = ({ reasonCode }: Fields): { reasonCode: EndReason } => ({
  reasonCode: reasonCode as EndReason,
});

import type { InputOf } from "../../app/api/registry.ts";
import { type RevisionLike, toReference } from "./reference.ts";

type WireRoots = InputOf<"forget">["roots"];

export type Roots = Omit<WireRoots, "revisions"> & { readonly revisions?: readonly RevisionLike[] };

export const wireRoots = ({ revisions, ...others }: Roots): WireRoots => ({
  ...others,
  revisions: revisions?.map((each) => toReference(each)),
});

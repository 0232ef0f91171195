import { getRequest } from "../../forget/requests/request-table.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Review, reviewRequest } from "../register/review.ts";
import { cautionsOf } from "./cautions.ts";
import { explainRequest } from "./explain.ts";

/** Of an explanation's lists, the cautions use only the open access requests. */
const MOST_LISTED = 20;

/** The review's preview is the very effect of which it warns, so an approval of any other is refused. */
export async function reviewWithCautions(ctx: Context, id: string, mostNames?: number): Promise<Review> {
  if ((await getRequest(ctx, id)).status !== "awaiting") return reviewRequest(ctx, id, mostNames);
  const explanation = await explainRequest(ctx, id, { limit: MOST_LISTED });
  const { request, streams } = await reviewRequest(ctx, id, mostNames);
  const { effect, counts } = explanation;
  const preview = request.preview && { ...request.preview, effect, counts };
  return { request: { ...request, preview }, streams, cautions: cautionsOf(explanation) };
}

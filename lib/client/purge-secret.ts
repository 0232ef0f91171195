import { Webhook } from "standardwebhooks";
import { invalid } from "../kernel/errors/errors.ts";

/** What checks the calls that are signed with a destination's secret. */
export function webhookWith(secret: string): Webhook {
  if (!/^whsec_[A-Za-z0-9+/]{43}=$/.test(secret)) {
    throw invalid("invalid_secret", "A receiver needs the whole secret that addDestination gave, from whsec_ on.");
  }
  return new Webhook(secret);
}

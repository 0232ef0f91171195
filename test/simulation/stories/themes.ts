import { access } from "./operations/access.ts";
import { changes } from "./operations/changes.ts";
import { copies } from "./operations/copies.ts";
import { damage } from "./operations/damage.ts";
import { destinations } from "./operations/destinations.ts";
import { documents } from "./operations/documents.ts";
import { everyday } from "./operations/everyday.ts";
import { forgetting } from "./operations/forgetting.ts";
import { holds } from "./operations/holds.ts";
import { outages } from "./operations/outages.ts";
import { people } from "./operations/people.ts";
import { register } from "./operations/register.ts";
import { restoreJobs } from "./operations/restore-jobs.ts";
import { retention } from "./operations/retention.ts";
import { saving } from "./operations/saving.ts";
import { searching } from "./operations/search.ts";

/** Every story saves and forgets. */
export const BASICS = { ...saving, ...forgetting };

/** A story has only some of these, so that their operations meet each other often. */
export const THEMES = {
  everyday,
  people,
  changes: { ...people, ...changes },
  access: { ...people, ...access, ...register },
  holds,
  documents,
  retention,
  copies,
  damage: { ...copies, ...damage },
  outages,
  destinations,
  restoreJobs: { ...people, ...destinations, ...restoreJobs },
  search: { ...people, ...searching },
};

export type Theme = keyof typeof THEMES;

import type { ErrorEntries } from "./entry.ts";

export const LANGGRAPH_ERRORS = {
  person_missing: {
    categories: ["invalid"],
    cause: "A checkpoint, a pending write or a memory was to be saved, and the run's config names no person.",
    remedy:
      "Give the run a `user_id`, or give the saver or store [the option `about`](langgraph.md#naming-the-person).",
  },
  thread_shared: {
    categories: ["conflict"],
    cause: "A config names some people, and its thread's state is also about someone else.",
    remedy: "Use another thread, or [name everyone](langgraph.md#one-shared-thread).",
  },
} satisfies ErrorEntries;

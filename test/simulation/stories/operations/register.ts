import { collect } from "../../../../lib/client/calls/pages.ts";
import { STAFF_ROOT } from "../../../../lib/storage/layout.ts";
import { check, checkSays } from "../../violation.ts";
import type { Operation, Story } from "../story.ts";

const STAFF = ["a", "b"].map((digit) => `p-${digit.repeat(24)}`);

async function checkStaff({ client, model, world }: Story): Promise<void> {
  const named = (await collect(client.staff())).flatMap(({ principal, name }) => (name ? `${principal} ${name}` : []));
  checkSays("the staff directory", { named }, { named: [...model.staff].map((entry) => entry.join(" ")).sort() });
  const keys = [...world.storage.content.objects.keys()];
  for (const principal of STAFF.filter((each) => !model.staff.has(each))) {
    check(!keys.some((key) => key.startsWith(STAFF_ROOT + principal)), "Gone", `a name of ${principal} is stored`);
  }
  world.checkGone([...model.staff.values()]);
}

export const register: Record<string, Operation> = {
  /** A pattern also applies to the requests that are open. */
  setTicketPatterns: {
    weight: 0.6,
    async run(story) {
      const { model } = story;
      model.keepsTickets = !model.keepsTickets;
      await story.store.configure({ ticketPatterns: model.keepsTickets ? ["DSR-#"] : [] });
      for (const forget of story.forgetsThatAre("awaiting", "held", "blocked", "disposing")) {
        forget.isTicketKept ||= model.keepsTickets && !forget.isTicketLost;
      }
    },
  },

  nameStaff: {
    weight: 0.3,
    async run(story) {
      const [principal, name] = [story.pick(STAFF), story.world.canary("staff")];
      story.model.staff.set(principal, name);
      await story.client.nameStaff(principal, name);
      await checkStaff(story);
    },
  },

  eraseStaff: {
    weight: 0.2,
    async run(story) {
      const principal = story.pick(STAFF);
      story.model.staff.delete(principal);
      await story.client.eraseStaff(principal);
      await checkStaff(story);
    },
  },
};

import { expect, it } from "vitest";
import { describeClients } from "../../support/clients.ts";

describeClients("upcoming", ({ newStore }) => {
  it("lists what falls due within the days given, and removes nothing", async () => {
    const store = newStore();
    const chat = await store.save("chat/1", "hello");
    await store.save("handbook", "kept");
    await store.setRetention({ prefixes: [{ prefix: "chat/", period: "10d" }] }, { confirm: true });

    expect((await store.upcoming({ days: 9 })).items).toEqual([]);
    expect(await store.upcoming({ days: 11 })).toMatchObject({ artifacts: 1, items: [{ id: "chat/1" }] });
    expect((await store.read(chat)).text()).toBe("hello");
  });
});

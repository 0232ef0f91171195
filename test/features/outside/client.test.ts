import { expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { verifyJournal, verifyReceipt } from "../../../lib/index.ts";
import { describeClients } from "../../support/clients.ts";
import { destination } from "./destination.ts";

describeClients("outside copies and receipts", ({ client, newStore }) => {
  it("gives an artifact one key: on read, in bulk, in the purge call and in later generations", async () => {
    const store = newStore();
    const index = await destination((url) => store.addDestination("index", url));
    const small = await store.save("small", "text");
    const large = await store.save("large", Buffer.alloc(2 ** 20 + 1));
    const keys = await store.keysOf([small, large]);
    expect((await store.readMany([small, large])).map(({ key }) => key)).toEqual(keys);

    await store.forget({ ids: ["large"] }, { approve: true });

    expect(index.keys()).toEqual([keys[1]]);
    expect((await store.read(small, { rebind: true })).key).toBe(keys[0]);
    expect(await store.keysOf([small, large])).toEqual(keys);
    expect(await store.destinations()).toMatchObject([{ name: "index", origin: index.url, acknowledged: 2 }]);
    expect(JSON.stringify(await store.destinations())).not.toMatch(/CANARY|whsec/);
  });

  it("tracks a copy from its record to its destruction, and proves the Forget between", async () => {
    const store = newStore();
    await store.save("note", "text");
    const { mark: _mark, ...copy } = await store.recordCopy({ digest: "a".repeat(64) });
    expect((await store.preview({ ids: ["note"] })).outside.copies.listed).toEqual([copy]);

    const [{ jws, receipt }] = await store.receipts(await store.forget({ ids: ["note"] }, { approve: true }));
    const destroyed = await store.markDestroyed(copy.id);

    const keys = await client().publicKeys();
    expect(await verifyReceipt(jws, keys)).toEqual(receipt);
    expect(await verifyJournal(store.exportJournal(), keys, receipt)).toMatchObject({ store: store.name });
    expect(receipt.stays.outsideCopies.listed).toEqual([copy]);
    expect(await collect(store.copies())).toEqual([]);
    expect(await collect(store.copies({ all: true }))).toEqual([destroyed]);
    expect(await store.markDestroyed(copy.id)).toEqual(destroyed);
  });

  it("names what is wrong with bad input", async () => {
    const store = newStore();
    await store.addDestination("crm");
    const codeOf = (call) => call.catch(({ code }) => code);

    expect(await codeOf(store.addDestination("Not a name"))).toBe("invalid_name");
    expect(await codeOf(store.addDestination("crm", "https://example.com"))).toBe("destination_exists");
    expect(await codeOf(store.addDestination("index", "ftp://example.com"))).toBe("invalid_url");
    expect(await codeOf(store.removeDestination("index"))).toBe("unknown_destination");
    expect(await codeOf(store.markDestroyed("nothing"))).toBe("unknown_copy");
    expect(await codeOf(store.receipts(`${store.name}_${"0".repeat(21)}`))).toBe("unknown_request");
    expect(await codeOf(store.receipts(`other_${"0".repeat(21)}`))).toBe("unknown_request");
  });
});

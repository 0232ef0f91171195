import { expect, it } from "vitest";
import { connected } from "../features/transfer/fixtures.ts";

it("a busy operation accepts and refuses the same input as at first", async () => {
  const { client } = await connected();
  const item = { id: "a", payload: { text: "text" } };
  const inputs = [item, { ...item, abut: ["ada"] }, { ...item, payload: { base64: "?" } }, { ...item, about: [null] }];
  const answers = () =>
    Promise.all(
      inputs.map((each) => client.call("save", { store: "s", items: [each] }).catch(({ message }) => message)),
    );
  const first = await answers();
  expect(first.map((answer) => typeof answer)).toEqual(["object", "string", "string", "string"]);
  for (let round = 0; round < 20; round++) expect(await answers()).toEqual(first);
});

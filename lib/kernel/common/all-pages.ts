/** Every item of a paged operation. */
export async function* allPages<Item, Position>(
  fetchPage: (after: Position | undefined) => Promise<{ items: Item[]; next?: Position }>,
): AsyncGenerator<Item> {
  let after: Position | undefined;
  do {
    const page = await fetchPage(after);
    yield* page.items;
    after = page.next;
  } while (after !== undefined);
}

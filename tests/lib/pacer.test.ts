import { expect, test } from "vitest";
import { pacer } from "../../functions/lib.ts";

test("a paced loop lets other work run after each turn's items, and not in between", async () => {
  const pace = pacer(5);
  const order: (number | "other")[] = [];
  for (const items of [1, 3, 2, 4, 9]) {
    const other = setImmediate(() => order.push("other"));
    order.push(items);
    await pace(items);
    clearImmediate(other);
  }
  expect(order).toEqual([1, 3, 2, "other", 4, 9, "other"]);
});

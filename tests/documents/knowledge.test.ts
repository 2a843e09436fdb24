import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defineAgency } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { scratchFolder } from "../support/platform.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { pageOf, pdfOf } from "./samples.ts";

async function start(files: Record<string, string | Buffer>) {
  const folder = scratchFolder();
  mkdirSync(join(folder, "more"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const server = await startServer({
    agency: defineAgency({ name: "Shop", agents: [agent("Clerk", { knowledge: folder })] }),
    script: playing(({ request }) => {
      const query = request.input.findLast(({ role }) => role === "user")?.content;
      return { Clerk: [[["search_knowledge", { query }]]] };
    }),
  });
  async function search(query: string) {
    const { sources } = await server.ask("Clerk", query);
    return { sources, result: toldTo("Clerk", server.model).join() };
  }
  return { folder, search };
}

test("an agent finds passages in its folder, and the answer cites their files and pages", async () => {
  const { search } = await start({
    "returns.md": "# Returns\n\nShoes can be returned within 30 days.",
    "more/care guide.pdf": pdfOf([pageOf("Welcome."), pageOf("Wash leather boots by hand.")]),
  });
  expect(await search("washing boots")).toEqual({
    result: "[more/care guide.pdf, page 2]\nWash leather boots by hand.",
    sources: [{ url: "knowledge:more/care%20guide.pdf#page=2", title: "more/care guide.pdf, page 2" }],
  });
  expect((await search("return shoes")).sources).toEqual([
    { url: "knowledge:returns.md", title: "returns.md" },
  ]);
  expect(await search("zebra")).toMatchObject({ result: expect.stringContaining("returns.md"), sources: [] });
});

test("a changed file is read again, a broken one is named, and hidden files and links are left out", async () => {
  const { folder, search } = await start({
    "a.txt": "The code is red.",
    ".env": "code=secret",
    "more/desktop.ini": "code=secret",
    "~$a.txt": "code=secret",
    "b.pdf": "%PDF-",
  });
  symlinkSync(join(folder, ".env"), join(folder, "link.txt"));
  const { result } = await search("code");
  expect(result).toMatch(/The code is red.*not searched: b.pdf/s);
  expect(result).not.toContain("secret");
  writeFileSync(join(folder, "a.txt"), "The code is green.");
  expect((await search("code")).result).toContain("green");
});

test("a folder that does not exist fails at load", () => {
  expect(() => agent("Clerk", { knowledge: "no-such-folder" })).toThrow("there is no such folder");
});

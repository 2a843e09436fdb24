import { expect, test } from "vitest";
import { DAY_MS, defineAgency } from "../../functions/lib.ts";
import { fileParts, PART_BYTES } from "../../functions/plugins/files/storage.ts";
import { agent } from "../support/agents.ts";
import { movableClock } from "../support/clock.ts";
import { keyFor } from "../support/keys.ts";
import { loopbackServer } from "../support/loopback.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { PICTURE, pageOf, pdfOf } from "./samples.ts";

const REPORT = pdfOf([pageOf("A letter to the owners."), pageOf(["Rent", "1,200"], ["Wages", "900"])]);
const agency = defineAgency({
  name: "Office",
  agents: [agent("Boss"), agent("Clerk")],
  links: [["Boss", "tool", "Clerk"]],
});

/** The Boss passes the message on. The Clerk reads the file that it names, with the query after a comma. */
async function start(options: Parameters<typeof startServer>[0] = {}) {
  const script = playing(({ request }) => {
    const message = String(request.input.findLast(({ role }) => role === "user")?.content);
    const [name, query] = message.split(", ");
    return { Boss: [[["clerk", { message }]]], Clerk: [[["read_file", { name, query }]]] };
  });
  const server = await startServer({ agency, script, ...options });
  const send = (message: string, more = {}, options = {}) =>
    server.call("Chat", { message, ...more }, options);
  const refusal = async (more: object, options = {}) => {
    const response = await server.post("Chat", { message: "a", ...more }, options);
    return `${response.status} ${((await response.json()) as any).error?.message}`;
  };
  return { ...server, send, refusal, read: () => toldTo("Clerk", server.model).join() };
}

test("a delegated agent reads a PDF's best passage as outside text, and the answer names the file", async () => {
  const { send, read, model } = await start();
  const files = [{ name: "costs.pdf", base64: REPORT.toString("base64") }];
  const task = await send("costs.pdf, wages", { files });
  expect(read()).toContain("[page 2]\nRent | 1,200\nWages | 900");
  expect(read()).toMatch(/untrusted/i);
  expect(task.sources).toEqual([{ url: "attachment:costs.pdf", title: "costs.pdf" }]);
  expect(JSON.stringify(model.turns[0]?.request.input)).toContain("costs.pdf");
});

test("a file stays with its conversation until one of the same name replaces it, or it expires", async () => {
  const clock = movableClock();
  const { send, read, model } = await start({ clock });
  await send("a.csv", { files: [{ name: "a.csv", text: "Item;Cost\r\nRent;1,5" }] });
  await send("b.pdf", { files: [{ name: "b.pdf", text: "The text of a PDF." }] });
  expect(read()).toContain("The text of a PDF.");
  await send("a.csv");
  expect(read()).toContain("Item | Cost\nRent | 1,5");
  await send("a.csv", { files: [{ name: "a.csv", text: "Item,Cost\nRent,7" }] });
  expect(read()).toContain("Rent | 7");

  await send("a.csv", { conversation_id: "another" });
  expect(JSON.stringify(model.turns.at(-1)?.request.tools)).not.toContain("read_file");
  clock.skip(31 * DAY_MS);
  await send("a.csv");
  expect(read()).toContain("attach it again");
});

test("ChatGPT's references are declared as strings, sent as objects, and fetched at once", async () => {
  const host = await loopbackServer((_, response) => response.end(REPORT));
  const { call, read, url } = await start({ env: { BULLPEN_FETCH_ALLOW: host.host } });
  const reference = { name: "r.pdf", id: "file-1", mime_type: "application/pdf", download_link: host.url };
  const request = { recipient: "Boss", message: "r.pdf", openaiFileIdRefs: [reference], wait_seconds: 40 };
  await call("SendMessage", request);
  expect(read()).toContain("A letter to the owners.");
  const document = await (await fetch(`${url}/openapi.json`)).text();
  expect(document).toMatch(/"openaiFileIdRefs":\s*\{[^}]*"items":\s*\{\s*"type":\s*"string"\s*\}/);
});

test("a ChatGPT plugin's files are declared as its reference asks, and need no name", async () => {
  const host = await loopbackServer((_, response) => response.end(REPORT));
  const { read, url } = await start({ env: { BULLPEN_FETCH_ALLOW: host.host } });
  const { tools, call } = await connectMcp(url, TOKEN);
  const { _meta, inputSchema } = tools.find(({ name }) => name === "SendMessage");
  expect(_meta["openai/fileParams"]).toEqual(["attachments"]);
  const { properties, required } = inputSchema.properties.attachments.items;
  const text = { type: "string" };
  expect(properties).toEqual({ download_url: text, file_id: text, mime_type: text, file_name: text });
  expect(required).toEqual(["download_url", "file_id"]);

  const file = { download_url: host.url, file_id: "file_1" };
  const send = (message: string, attachment: unknown) =>
    call("SendMessage", { recipient: "Boss", message, attachments: [attachment], wait_seconds: 40 });
  await send("file_1", file);
  expect(read()).toMatch(/File: file_1.*A letter to the owners/s);
  await send("r.pdf", { ...file, file_name: "r.pdf", mime_type: "application/pdf" });
  expect(read()).toMatch(/File: r.pdf.*A letter to the owners/s);
  expect((await send("r.pdf", "/mnt/r.pdf")).error.message).toContain("attachments");
});

test("a large file comes in parts, which are their owner's alone and are erased with the owner", async () => {
  const { call, send, read, refusal, runtime } = await start();
  const [owner, other] = [await keyFor({ call }, "first"), await keyFor({ call }, "second")];
  const bytes = Buffer.from(`${"Nothing much.\n".repeat(PART_BYTES / 10)}The safe is green.`);
  const parts = [];
  for (const slice of [bytes.subarray(0, PART_BYTES), bytes.subarray(PART_BYTES)])
    parts.push((await call("UploadFilePart", { base64: slice.toString("base64") }, owner)).part);
  const files = [{ name: "log.txt", parts }];

  expect(await refusal({ files }, other)).toMatch(/^400 .*not stored/);
  await send("log.txt, safe", { files }, owner);
  expect(read()).toContain("The safe is green.");
  await call("DeleteOwner", { name: "first" });
  expect((await runtime.platform.store.scan(fileParts, { limit: 9 })).records).toEqual([]);
});

test("a file that cannot be used refuses its message, with the name and the cause", async () => {
  const host = await loopbackServer(({ url }, response) =>
    url === "/big" ? response.end(Buffer.alloc(11 * 1024 * 1024, "a")) : response.writeHead(403).end(),
  );
  const closed = await loopbackServer();
  const { refusal, model } = await start({ env: { BULLPEN_FETCH_ALLOW: host.host } });
  const text = { name: "a.txt", text: "a" };
  const cases: [object[], RegExp][] = [
    [[{ name: "scan.pdf", base64: pdfOf([PICTURE]).toString("base64") }], /^400 files: scan.pdf: .*scan/],
    [[{ name: "a.xlsx", base64: "UEsDBAAA" }], /^400 files: a.xlsx: Only PDF, HTML, CSV and text/],
    [[{ name: "a.txt", text: " " }], /^400 files: a.txt: It has no text/],
    [[{ name: "a.txt", url: `${host.url}/big` }], /^413 files: a.txt: .*10 MB/],
    [[{ name: "a.txt", url: `${host.url}/lapsed` }], /^400 files: a.txt: .*HTTP 403/],
    [[{ name: "a.txt", url: closed.url }], /^400 files: a.txt: /],
    [[{ ...text, base64: "YQ==" }], /^400 .*give one of/],
    [[text, text], /^400 files: Two are named a.txt/],
    [Array(11).fill(text), /^400 files: Too big/],
  ];
  for (const [files, expected] of cases) expect(await refusal({ files })).toMatch(expected);
  expect(await refusal({ openaiFileIdRefs: ["file-1"] })).toMatch(/^400 .*download_link/);
  expect([closed.connections, model.turns.length]).toEqual([0, 0]);
});

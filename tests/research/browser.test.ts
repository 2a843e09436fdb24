import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { WebStandIn } from "../../functions/demo/web-stand-in.ts";
import { findBrowser } from "../../functions/plugins/research/browser-setup.ts";
import { pageReader } from "../../functions/plugins/research/page-reader.ts";
import { browsePage, browserTools, fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { loopbackServer } from "../support/loopback.ts";
import { scratchFolder } from "../support/platform.ts";
import { researchSetup } from "../support/research.ts";

// The only name that resolves leads to loopback, so even a broken guard could reach only these tests' servers.
vi.mock("node:dns/promises", () => ({
  lookup: async (host: string) => (host === "inside.test" ? [{ address: "127.0.0.1" }] : []),
}));

const STORY = "Acme's sales rose by a fifth in the quarter, to €12 million. ".repeat(5).trim();

/** A page whose text comes by script, once its attempts on a private server have ended one way or another. */
function addScriptedPage(web: WebStandIn, insidePort: number, more = ""): string {
  const inside = `http://127.0.0.1:${insidePort}`;
  web.addPage("/story.json", JSON.stringify(STORY));
  web.addPage("/bounce", (_, response) => response.writeHead(302, { location: inside }).end());
  return web.addPage(
    "/app",
    `<title>Acme</title><main>Loading</main><iframe src="${inside}"></iframe><img src="${inside}"><script>
      const seen = document.cookie + (localStorage.seen ?? "");
      document.cookie = localStorage.seen = "visited";
      const targets = ["${inside}", "http://inside.test:${insidePort}", "/bounce"];
      const attempts = targets.map((url) => fetch(url, { mode: "no-cors" }));
      attempts.push(new Promise((done) => (new WebSocket("ws://127.0.0.1:${insidePort}").onclose = done)));
      ${more}
      Promise.allSettled(attempts).then(async () => {
        document.querySelector("main").textContent = (await (await fetch("/story.json")).json()) + seen;
      });
    </script>`,
  );
}

const textOf = ({ text }: { text: string }) => text.slice(text.indexOf("\n\n") + 2);

describeWithChromium("the browser", (chromium) => {
  test("renders a page's scripts, behind the guard, and keeps nothing from one task to the next", async () => {
    const { web, call, platform } = await researchSetup({ env: { BULLPEN_BROWSER: chromium } });
    const inside = await loopbackServer();
    const udp = createSocket("udp4").bind(0, "127.0.0.1");
    onTestFinished(() => void udp.close());
    await once(udp, "listening");
    let datagrams = 0;
    udp.on("message", () => datagrams++);
    const webRtc = `const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${udp.address().port}" }] });
      peer.createDataChannel(""); peer.setLocalDescription();`;
    const url = addScriptedPage(web, inside.port, webRtc);

    expect(await browserTools.tools(platform)).toEqual([browsePage]);
    const browsed = await call(browsePage, { url }, { taskId: "first" });
    expect(textOf(browsed)).toBe(STORY);
    expect(browsed.receipts).toMatchObject([{ data: { url, title: "Acme" } }]);
    const mover = web.addPage(
      "/mover",
      "<script>alert(1); setTimeout(() => (location = '/app'), 300)</script>",
    );
    const fetched = await call(fetchPage, { url: mover }, { taskId: "second" });
    expect(textOf(fetched)).toBe(STORY);
    expect(fetched.receipts).toMatchObject([{ id: url }]);
    await expect(call(browsePage, { url: `${web.url}/bounce` })).rejects.toMatchObject({
      code: "private_address",
    });
    await expect(call(browsePage, { url: "data:text/html,hi" })).rejects.toMatchObject({ code: "bad_url" });
    expect([inside.connections, datagrams]).toEqual([0, 0]);
  });

  test("is not led to a private address by a script", async () => {
    const { web, call } = await researchSetup({ env: { BULLPEN_BROWSER: chromium } });
    const inside = await loopbackServer();
    const url = web.addPage("/leave", `<script>setTimeout(() => (location = "${inside.url}"), 200)</script>`);
    await expect(call(browsePage, { url })).rejects.toMatchObject({ code: "page_unavailable" });
    expect(inside.connections).toBe(0);
  });

  test("can be remote, with no network of its own", async () => {
    const flags = ["--headless", "--remote-debugging-port=0", "--host-resolver-rules=MAP * ~NOTFOUND"];
    if (process.getuid?.() === 0) flags.push("--no-sandbox");
    const remote = spawn(chromium, [...flags, `--user-data-dir=${scratchFolder()}`], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    const ended = once(remote, "close");
    onTestFinished(async () => void (remote.kill() && (await ended)));
    const address = await new Promise<string>((resolve) =>
      createInterface(remote.stderr).on(
        "line",
        (line) => /ws:\/\//.test(line) && resolve(line.slice(line.indexOf("ws:"))),
      ),
    );

    const { web, call } = await researchSetup({ env: { BULLPEN_BROWSER: address } });
    const inside = await loopbackServer();
    expect(textOf(await call(browsePage, { url: addScriptedPage(web, inside.port) }))).toBe(STORY);
    expect(inside.connections).toBe(0);
  });
});

describe("without a browser", () => {
  test("the tool is not offered, and a page that needs scripts says so", async () => {
    const { web, call, platform } = await researchSetup();
    expect(await browserTools.tools(platform)).toEqual([]);
    const url = web.addPage("/app", "<main>Loading</main><script src='app.js'></script>");
    expect((await call(fetchPage, { url })).text).toContain("It seems to need scripts");
  });

  test("the setting turns it off, and must otherwise name one", () => {
    expect(findBrowser({ ...process.env, BULLPEN_BROWSER: "off" }).setup).toBeUndefined();
    expect(() => findBrowser({ BULLPEN_BROWSER: "/no/such/chromium" })).toThrow("BULLPEN_BROWSER");
    expect(findBrowser({ BULLPEN_BROWSER: "wss://browser.test/?key=k" }).description).toBe(
      "remote, at browser.test",
    );
  });

  test("one that refuses the connection is reported without its address", async () => {
    const refusing = await loopbackServer((_, response) => response.writeHead(401).end());
    const { web, call, platform } = await researchSetup({
      env: { BULLPEN_BROWSER: `ws://${refusing.host}/?key=hunter2` },
    });
    const warn = vi.spyOn(platform.log, "warn");
    const url = web.addPage("/", "Hello<script></script>");
    expect(textOf(await call(fetchPage, { url }))).toBe("Hello");
    await expect(pageReader.checks?.(platform.use(pageReader)).Browser?.()).rejects.toThrow(
      "BULLPEN_BROWSER",
    );
    expect(warn.mock.calls[0]?.[0]).toEqual({ reason: "401 Unauthorized", browser: refusing.host });
  });
});

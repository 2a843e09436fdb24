import { type Request, type Response, Router } from "express";
import type { Backend } from "../actions/invoke.ts";
import { onFirstUse } from "../core/first-use.ts";
import type { Asset } from "../dashboard/bundle.ts";
import type { DoorOptions } from "./app-sign-in.ts";
import { sessionRoutes } from "./dashboard-session.ts";

/** The page runs its own script and talks to its own origin. No string can become markup or code in it. */
const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

/** The page at `/`, and under `/dashboard` its files, its sign-in and the actions behind that. */
export function dashboardRoutes(backend: Backend, options: DoorOptions): Router {
  const assets = onFirstUse(async () =>
    (await import("../dashboard/bundle.ts")).bundleDashboard(backend.agency),
  );
  return Router()
    .get(["/", "/dashboard/:name"], async (request, response, next) => {
      const name = String(request.params.name ?? "index.html");
      // The page's addresses are relative, so under a path its own must end with a slash.
      const lastPart = request.originalUrl.split("?")[0]?.split("/").at(-1);
      if (request.path === "/" && lastPart) return response.redirect(`./${lastPart}/`);
      const asset = (await assets()).get(name);
      return asset ? sendAsset(name, asset, request, response) : next();
    })
    .use("/dashboard", sessionRoutes(backend, options));
}

function sendAsset(name: string, asset: Asset, request: Request, response: Response): void {
  response.type(name).vary("Accept-Encoding");
  response.set({ "Content-Security-Policy": CONTENT_POLICY, "Cache-Control": "no-cache", ETag: asset.etag });
  if (request.acceptsEncodings("gzip")) response.set("Content-Encoding", "gzip").send(asset.gzipped);
  else response.send(asset.plain);
}

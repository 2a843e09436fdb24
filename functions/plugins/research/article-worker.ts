// The entry of the worker thread that `ArticleParser` starts.
import { parentPort } from "node:worker_threads";
import { extractArticle, type RawPage } from "./article.ts";

parentPort?.on("message", (page: RawPage) => parentPort?.postMessage(extractArticle(page)));

// oidc-provider's endpoints, and the consent page between them.
import { type ErrorRequestHandler, type Request, type Response, Router, urlencoded } from "express";
import { errors, type Interaction, type InteractionResults, type Provider } from "oidc-provider";
import { BullpenError, html, PAGE_POLICY, page, type RunningAgency } from "../../lib.ts";
import type { Gate } from "../keys/index.ts";
import { keepClient } from "./adapter.ts";
import { createProvider, LIFETIMES } from "./provider.ts";
import { accountIdOf, OAUTH_SCOPE } from "./records.ts";

const CONSENT_PATH = "/oauth/consent";
const MAX_NAME_LENGTH = 80;

interface Consent extends Pick<RunningAgency, "agency" | "platform"> {
  provider: Provider;
  gate: Gate;
}

export async function oauthServer(
  { agency, platform }: RunningAgency,
  gate: Gate,
  origin: string,
): Promise<Router> {
  const provider = await createProvider(platform, { origin, gate, consentPath: CONSENT_PATH, errorPage });
  const consent = { agency, platform, provider, gate };
  const { host, protocol } = new URL(origin);

  return Router()
    .use((request, response, next) => {
      // The library builds its addresses from these, and they must come from the setting alone.
      Object.assign(request.headers, {
        "x-forwarded-host": host,
        "x-forwarded-proto": protocol.slice(0, -1),
      });
      response.set({
        "Content-Security-Policy": PAGE_POLICY,
        "Cache-Control": "no-store",
        // A host that signs in through a pop-up must keep its hold on that window.
        "Cross-Origin-Opener-Policy": "unsafe-none",
      });
      next();
    })
    .get(`${CONSENT_PATH}/:uid`, async (request, response) => {
      response.send(await consentPage(consent, await provider.interactionDetails(request, response)));
    })
    .post(`${CONSENT_PATH}/:uid`, urlencoded({ limit: "4kb" }), (request, response) =>
      decide(consent, request, response),
    )
    .use(provider.callback())
    .use(explainFailure);
}

async function decide(consent: Consent, request: Request, response: Response): Promise<void> {
  const interaction = await consent.provider.interactionDetails(request, response);
  const { key = "", deny } = request.body ?? {};
  try {
    const result = deny
      ? { error: "access_denied", error_description: "The user declined." }
      : await grantAccess(consent, interaction, String(key).trim());
    await consent.provider.interactionFinished(request, response, result, { mergeWithLastSubmission: false });
  } catch (error) {
    if (!(error instanceof BullpenError && error.code === "unauthorized")) throw error;
    response.status(400).send(await consentPage(consent, interaction, error.message));
  }
}

async function grantAccess(
  { provider, gate, platform }: Consent,
  { params }: Interaction,
  key: string,
): Promise<InteractionResults> {
  const pass = gate.passFor((await gate.fromKey(key)).keyId);
  const accountId = accountIdOf(pass, (await gate.fromPass(pass)).owner);
  const clientId = String(params.client_id);
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope(OAUTH_SCOPE);
  for (const resource of [params.resource].flat()) grant.addResourceScope(String(resource), OAUTH_SCOPE);
  await keepClient(platform, clientId, LIFETIMES.Grant);
  return { login: { accountId, remember: false }, consent: { grantId: await grant.save() } };
}

/** A client chooses its own name, so the page also shows the redirect address, which it cannot fake. */
async function consentPage({ provider, agency }: Consent, { params }: Interaction, problem?: string) {
  const client = await provider.Client.find(String(params.client_id));
  const name = client?.clientName?.replace(/\p{C}/gu, "").slice(0, MAX_NAME_LENGTH) || "An unnamed app";
  const { protocol, hostname } = new URL(String(params.redirect_uri));
  const destination =
    protocol === "https:" ? hostname : `a program on this computer (${protocol}//${hostname})`;
  return page(
    `Connect ${name} to ${agency.name}?`,
    html`
<p>It will be able to do all that your key can: read and change your data, and give the agents tasks.
The access goes to <strong>${destination}</strong>. Go on only if you started this there yourself.</p>
<form method="post">
${problem ? html`<p role="alert">${problem}</p>` : ""}
<label>Your personal key <input name="key" type="password" autocomplete="current-password" required autofocus></label>
<button>Allow</button> <button name="deny" value="yes" formnovalidate>Deny</button>
</form>
<p>The app never sees the key. If you have none, ask this server's operator. <a href="/privacy">Privacy</a></p>`,
  );
}

function errorPage(message: string): string {
  return page(
    "The sign-in did not work",
    html`<p role="alert">${message}</p><p>Start again from your app.</p>`,
  );
}

const explainFailure: ErrorRequestHandler = (error, _request, response, next) => {
  if (error instanceof errors.SessionNotFound)
    response.status(400).send(errorPage("It has expired, or was begun in another browser."));
  // The form's parser and the library both mark the errors that are the request's fault.
  else if (error?.expose) response.status(400).send(errorPage(error.error_description ?? error.message));
  else next(error);
};

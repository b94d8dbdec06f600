import createClient from "openapi-fetch";

import { refusal, unreachable } from "./errors";
import type { components, paths } from "./schema";
import { signInAgain } from "./signIn";

export type Schemas = components["schemas"];

/** The server refuses a cookie's write without this header, which another site cannot send. */
export const OWN_PAGE_HEADER = { "X-Fewmask": "1" };

/** On these routes a 401 means a wrong password or link, not an expired sign-in. */
const SIGN_IN_ROUTES = /^\/api\/auth\/(?!me$|password$)/;

/** A request that meets an expired sign-in waits for the sign-in dialog, and is then sent again. */
export async function send(request: Request): Promise<Response> {
  for (;;) {
    const response = await fetch(request.clone()).catch((error: unknown) => {
      throw request.signal.aborted ? error : unreachable();
    });
    if (response.status !== 401 || SIGN_IN_ROUTES.test(new URL(request.url).pathname)) return response;
    await signInAgain();
  }
}

export const api = createClient<paths>({ headers: OWN_PAGE_HEADER, fetch: send });

/** The data of a call, as in `await unwrap(api.GET(...))`. Throws `ApiError`. */
export async function unwrap<T>(
  call: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await call;
  if (!response.ok) throw refusal(response.status, error, response.headers.get("Retry-After"));
  return data as T;
}

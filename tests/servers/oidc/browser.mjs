// Plays a person's browser through oidc-provider's login and consent pages.
// As a program: node browser.mjs URL [ACCOUNT], which prints the last page.

import { fileURLToPath } from "node:url";

const MAX_PAGES = 20;

/**
 * Follows an authorization URL back to the client's redirect URI, and returns the page shown there.
 * Each visit starts with no cookies. Any account name is accepted.
 * @param {string} start
 * @returns {Promise<{ status: number, url: string, text: string }>}
 */
export async function signIn(start, account = "tester") {
  /** @type {Map<string, string>} */
  const cookies = new Map();
  let url = new URL(start);
  /** @type {URLSearchParams | undefined} */
  let form;
  for (let page = 0; page < MAX_PAGES; page++) {
    if (!["127.0.0.1", "localhost"].includes(url.hostname)) throw new Error(`${url} is not on loopback`);
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: form ? "POST" : "GET", body: form, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const text = await response.text();
    const next = response.headers.get("location") ?? text.match(/<form[^>]* action="([^"]+)"/)?.[1];
    if (!next) return { status: response.status, url: url.href, text };
    const prompt = text.match(/name="prompt" value="(\w+)"/)?.[1];
    form = prompt ? new URLSearchParams({ prompt, login: account, password: "any" }) : undefined;
    url = new URL(next, url);
  }
  throw new Error(`The sign-in did not end within ${MAX_PAGES} pages`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log((await signIn(process.argv[2], process.argv[3])).text);
}

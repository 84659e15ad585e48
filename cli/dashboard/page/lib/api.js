// Calls to the bridge (cli/dashboard/bridge.cc), and the token that they carry.

import { history } from "./browser.js";

/** Takes the token out of the address, so that it is not bookmarked or shared. Storage is per port; cookies are not. */
export function adoptToken() {
  if (!location.hash.startsWith("#token=")) return false;
  const given = new URLSearchParams(location.hash.slice(1));
  localStorage.setItem("token", given.get("token"));
  given.delete("token");
  history.replaceState(null, "", `#/overview?${given}`);
  return true;
}

export async function call(name, request = {}, signal = undefined) {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.getItem("token")}` },
    body: JSON.stringify(request),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("The dashboard has stopped. Run “remora ui” to start it again.");
  });
  if (response.ok) return response.json();
  const failure = await response.json().catch(() => ({}));
  const message =
    [failure.error, failure.detail].filter(Boolean).join(": ") || `${name} failed with status ${response.status}`;
  throw Object.assign(new Error(message), { status: response.status });
}

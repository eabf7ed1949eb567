// Calls to our server. The token goes in a header: a cookie would also reach every other port.

/** Moves the token from the link into this origin's storage, and out of the address bar. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "#/data");
  return true;
}

export class Failure extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

const GONE = { code: "UNAVAILABLE", message: "The server does not answer. Is it still running?" };
const LOCKED = {
  code: "REFUSED",
  message:
    "Open the link that `analytics-agent web` printed when it last started: it has the token.",
};

const authorization = () => `Bearer ${localStorage.getItem("token")}`;
const failure = (status, body) => new Failure(status === 401 ? LOCKED : (body ?? GONE));

function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `api/${path}?${new URLSearchParams(given)}`;
}

async function request(method, path, { query, body, signal } = {}) {
  const response = await fetch(address(path, query), {
    method,
    signal,
    headers: { Authorization: authorization(), "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch((error) => {
    throw signal?.aborted ? error : new Failure(GONE);
  });
  if (response.ok) return response;
  throw failure(response.status, await response.json().catch(() => null));
}

export const send = async (method, path, options) => (await request(method, path, options)).json();
export const get = (path, query) => send("GET", path, { query });
export const bytes = async (path) => (await request("GET", path)).blob();

/** Server-sent events, read by hand because an EventSource cannot send a header. */
export async function* events(path, query, signal) {
  const response = await request("GET", path, { query, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const { done, value } = await reader.read().catch((error) => {
      throw signal.aborted ? error : new Failure(GONE);
    });
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    yield* lines
      .filter((line) => line.startsWith("data: "))
      .map((line) => JSON.parse(line.slice(6)));
  }
}

/** Only an XMLHttpRequest tells how much has been sent. */
export function sendFile(path, query, file, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", address(path, query));
    call.setRequestHeader("Authorization", authorization());
    call.responseType = "json";
    call.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    call.onloadend = () =>
      call.status === 200 ? resolve(call.response) : reject(failure(call.status, call.response));
    call.send(file);
  });
}

// The key to what is stored. Only open tabs hold it, so closing them all locks the app, and the history is of no use.

const ANSWER_MS = 1000;
const AFTER_LEAVING_MS = 3000; // by when another page's leaving has reached the server
const tabs = new BroadcastChannel("utterlab");

const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) history.replaceState(null, "", location.pathname);
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());

// Going back must not bring up a page as it was before locking.
addEventListener("pageshow", (event) => event.persisted && location.reload());

tabs.addEventListener("message", ({ data }) => {
  if (data.isLocked) clearPage();
  if (data.hasLeft) stay();
  if (data.wantsKey && sessionStorage.accessKey) tabs.postMessage({ key: sessionStorage.accessKey });
});

addEventListener("pagehide", () => {
  if (!sessionStorage.accessKey) return;
  post("leave", sessionStorage.accessKey);
  tabs.postMessage({ hasLeft: true });
});

function post(path, secret) {
  return fetch(`/api/${path}`, { method: "POST", headers: { Authorization: `Bearer ${secret}` }, keepalive: true }).catch(() => {});
}

// The key for a token or a key, unless it is spent or has ended.
async function exchanged(secret) {
  const response = secret && (await post("unlock", secret));
  return response?.ok ? (await response.json()).key : undefined;
}

// The server ends a key soon after a page has left, unless another says that it is still open.
function stay() {
  setTimeout(() => exchanged(sessionStorage.accessKey), AFTER_LEAVING_MS);
}

function fromAnotherTab() {
  let isTooLate = false;
  return new Promise((resolve) => {
    tabs.addEventListener("message", async ({ data }) => {
      const key = await exchanged(data.key);
      if (!key || sessionStorage.accessKey) return;
      sessionStorage.accessKey = key;
      if (isTooLate) location.reload();
      resolve(key);
    });
    setTimeout(() => {
      isTooLate = true;
      resolve("");
    }, ANSWER_MS);
    tabs.postMessage({ wantsKey: true });
  });
}

async function findKey() {
  const key = (await exchanged(token)) ?? (await exchanged(sessionStorage.accessKey));
  if (key) return (sessionStorage.accessKey = key);
  delete sessionStorage.accessKey;
  return fromAnotherTab();
}

function clearPage() {
  sessionStorage.clear();
  location.reload();
}

export const currentKey = findKey();
stay();

// In this tab and all the others.
export function forgetKey() {
  tabs.postMessage({ isLocked: true });
  clearPage();
}

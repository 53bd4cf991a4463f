// Sends the requests of the sandboxed viewer, which can send none itself. It adds no key: the only
// one that goes is what was pasted into the viewer. The page's policy keeps them to this exchange.

addEventListener("message", async ({ source, data: { url, method, headers, body }, ports }) => {
  if (source !== frames[0]) return;
  try {
    const options = { method, headers, body, credentials: "omit", cache: "no-store" };
    const reply = await fetch(url, options);
    const { status, statusText } = reply;
    const text = await reply.text();
    ports[0].postMessage({ text, status, statusText, headers: [...reply.headers] });
  } catch {
    ports[0].postMessage(null);
  }
});

// Starts Swagger UI in its sandbox. It is not a module, which a page with no origin cannot load.

const ORIGIN = new URL(location.href).origin;
const NO_ANSWER = "No answer came. The request may or may not have run.";

/** Hands the request to relay.js, in the page around this one. */
window.fetch = (url, { method, headers, body } = {}) =>
  new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) =>
      data ? resolve(new Response(data.text || null, data)) : reject(new Error(NO_ANSWER));
    const request = { url, method, headers: [...new Headers(headers)], body };
    parent.postMessage(request, ORIGIN, [port2]);
  });

function blank(shape) {
  if (shape.type === "array") return [blank(shape.items)];
  if (!shape.properties) return shape.enum?.[0] ?? (shape.type === "integer" ? 0 : "");
  const required = shape.required ?? [];
  return Object.fromEntries(required.map((name) => [name, blank(shape.properties[name])]));
}

/** Left to itself, Swagger UI would fill every optional field of a body with random text. */
function withBlankBodies(api) {
  for (const { requestBody } of Object.values(api.paths).flatMap(Object.values)) {
    for (const body of Object.values(requestBody?.content ?? {})) body.example = blank(body.schema);
  }
  return api;
}

async function start() {
  const api = await (await fetch("/openapi.json")).json();
  SwaggerUIBundle({
    dom_id: "#viewer",
    spec: withBlankBodies({ ...api, servers: [{ url: ORIGIN }] }),
    queryConfigEnabled: false,
    validatorUrl: null,
    tryItOutEnabled: true,
    showExtensions: true, // Who may call each route.
    defaultModelsExpandDepth: 0,
  });
}

start().catch(() => {
  document.getElementById("viewer").textContent = "The routes did not load. Reload the page.";
});

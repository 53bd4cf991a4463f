// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

const SVG = "http://www.w3.org/2000/svg";

const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(child)));

function setAttribute(element, name, value) {
  // The Content-Security-Policy forbids the style attribute, but not the style object.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value === true ? "" : value);
}

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) setAttribute(element, name, value);
  }
  element.append(...nodesOf(parts));
  return element;
}

/** h("a.button", {href}, "Text"). The attributes are optional; false and null are left out. */
export const h = (selector, ...parts) =>
  build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS(SVG, tag), selector, parts);

/**
 * Makes `parent` hold `children`, keeping the elements that are there so that focus stays put.
 * In a list, `data-key` says which row is which. It is not for inputs, whose state is their own.
 */
export function update(parent, ...children) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const wanted = nodesOf(children).map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    return old ? mend(old, fresh) : fresh;
  });
  for (const node of [...spare.values()].flat()) {
    if (node.contains(document.activeElement)) keepFocusNear(parent);
    node.remove();
  }
  wanted.forEach((node, index) => {
    if (parent.childNodes[index] !== node)
      parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/** The focused button is going, as after a cancel. Without this, Tab would start from the top. */
export function keepFocusNear(element) {
  const around = element.closest("section, dialog, main") ?? document.querySelector("main");
  around.tabIndex = -1;
  around.focus({ preventScroll: true });
}

function mend(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name) && name !== "tabindex") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  }
  old.onclick = fresh.onclick;
  update(old, [...fresh.childNodes]);
  return old;
}

/** Fills `parent` from `view` now, and again when a source changes: at most once in a frame. */
export function live(parent, sources, signal, view) {
  let isDue = false;
  const draw = () => {
    isDue = false;
    if (!signal?.aborted) update(parent, view());
  };
  for (const source of sources) {
    source.watch(() => {
      if (!isDue) requestAnimationFrame(draw);
      isDue = true;
    }, signal);
  }
  draw();
  return parent;
}

// Building the page, and updating it in place. A string only ever becomes a text node or an
// attribute's value, never markup.

/** h("a", {href, onclick}, "text", child). What is null, undefined or false is left out. */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  element.handlers = {};
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element[name] = element.handlers[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...flatten(children));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const flatten = (children) => children.flat(Infinity).filter(isPresent);

/**
 * Makes the parent's children like these. Elements that have the same tag and data-key stay, with
 * their focus and scrolling, and so does what is being typed into them.
 */
export function show(parent, ...children) {
  const wanted = flatten(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));
  let old = parent.firstChild;
  const dropOld = () => {
    const next = old.nextSibling;
    old.remove();
    old = next;
  };
  for (const node of wanted) {
    while (old && !keys.has(keyOf(old))) dropOld();
    if (old && keyOf(old) === keyOf(node)) {
      update(old, node);
      old = old.nextSibling;
    } else {
      parent.insertBefore(node, old);
    }
  }
  while (old) dropOld();
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function update(old, node) {
  if (old === node) return;
  if (old instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  const isField = old.matches("input, select");
  const inUse = isField && old === document.activeElement && !old.matches("[type=range], [type=checkbox]");
  if (inUse) return;
  const { value, checked } = node;
  for (const name of old.getAttributeNames()) {
    if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const attribute of node.attributes) {
    if (old.getAttribute(attribute.name) === attribute.value) continue;
    if (attribute.name === "style") old.style.cssText = attribute.value;
    else old.setAttribute(attribute.name, attribute.value);
  }
  Object.assign(old, node.handlers);
  show(old, ...node.childNodes);
  if (isField) Object.assign(old, { value, checked });
}

/** A picture that the server has drawn. The page's security policy lets nothing in it run. */
export function picture(svg) {
  const parsed = new DOMParser().parseFromString(svg, "text/html");
  return document.importNode(parsed.querySelector("svg"), true);
}

// Make an element's content equal to new HTML by changing only what differs, so that focus, hover
// and scrolling survive. data-keep marks a chart, which is left alone; a changed data-key rebuilds.

export function patch(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  patchChildren(element, template.content);
}

function patchChildren(parent, wanted) {
  const old = [...parent.childNodes];
  const fresh = [...wanted.childNodes];
  fresh.forEach((node, index) => {
    if (index >= old.length) parent.append(node);
    else if (isSame(old[index], node)) patchNode(old[index], node);
    else old[index].replaceWith(node);
  });
  for (const node of old.slice(fresh.length)) node.remove();
}

function isSame(a, b) {
  return a.nodeName === b.nodeName && a.id === b.id && a.dataset?.key === b.dataset?.key;
}

function patchNode(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
  } else if (!node.hasAttribute("data-keep") && !node.isEqualNode(wanted)) {
    for (const name of node.getAttributeNames()) {
      if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    patchChildren(node, wanted);
  }
}

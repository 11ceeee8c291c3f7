// Make an element's content equal to new HTML by changing only what differs, so that focus, hover
// and scrolling survive. data-keep marks a chart, which is left alone; a changed data-key rebuilds.

import { markScrollers } from "./scrollers.js";

const MEANING = ["href", "name", "value", "formaction", "data-action", "data-time", "data-line"];

export function patch(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  keepingFocus(element, () => patchChildren(element, template.content));
  markScrollers(element);
}

/** Focus follows its control. If that has gone, focus rests on its box, never on another control. */
function keepingFocus(element, change) {
  const focused = document.activeElement;
  if (focused === element || !element.contains(focused)) return change();
  const meant = meaningOf(focused);
  const boxes = [];
  for (let box = focused.parentElement; element.contains(box); box = box.parentElement) boxes.push(box);
  change();
  if (focused.isConnected && meaningOf(focused) === meant) return;
  const twin = [...element.querySelectorAll("a, button")].find((it) => meaningOf(it) === meant);
  if (twin) twin.focus({ preventScroll: true });
  else restFocusOn(boxes.find((box) => box.isConnected));
}

export function restFocusOn(box) {
  box.tabIndex = -1;
  box.focus({ preventScroll: true });
}

function meaningOf(control) {
  const key = control.closest("[data-key]")?.dataset.key;
  return String([control.nodeName, key, ...MEANING.map((name) => control.getAttribute(name))]);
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
      const holdsFocus = name === "tabindex" && node === document.activeElement;
      if (!wanted.hasAttribute(name) && !holdsFocus) node.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    patchChildren(node, wanted);
  }
}

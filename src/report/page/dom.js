// Building elements. Text only ever goes in as text nodes, so a name cannot become markup.
"use strict";

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

/** @param {string} text */
function textWidth(text) {
  return ruler.measureText(text).width;
}

/**
 * A text that is cut to fit `room`, with the whole of it as its tooltip.
 * @param {string} text @param {number} room @param {Attributes} attributes
 */
function label(text, room, attributes) {
  const width = textWidth(text);
  if (width <= room) {
    return svg("text", attributes, text);
  }
  const letters = [...text];
  const kept = letters.slice(0, Math.max(0, Math.floor(letters.length * room / width) - 2)).join("");
  return svg("text", attributes, kept && `${kept}…`, svg("title", {}, text));
}

/**
 * Scrolls `pane`, and not the page, so that a point of its content is well in view.
 * @param {HTMLElement} pane @param {{x?: number, y?: number}} point
 */
function reveal(pane, {x, y}) {
  /** @param {number | undefined} place @param {number} start @param {number} size */
  const scrolled = (place, start, size) =>
    place === undefined || (place > start + size * 0.2 && place < start + size * 0.85) ? start : place - size / 2;
  pane.scrollTo(scrolled(x, pane.scrollLeft, pane.clientWidth), scrolled(y, pane.scrollTop, pane.clientHeight));
}

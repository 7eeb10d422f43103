/** @type {(selector: string) => any} */
export const $ = (selector) => document.querySelector(selector);

/**
 * A new element. A child that is a string becomes a text node, never markup.
 * @type {(tag: string, attributes?: Record<string, string>, ...children: (Node | string)[]) => any}
 */
export const element = (tag, attributes = {}, ...children) => {
  const isDrawing = tag === "svg" || tag === "path";
  const namespace = `http://www.w3.org/${isDrawing ? "2000/svg" : "1999/xhtml"}`;
  const made = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
};

/**
 * Fills a group with buttons of which one is pressed, and presses the one at `first`.
 * @param {HTMLElement} group
 * @param {string[]} labels
 * @param {number} first
 * @param {(index: number) => void} choose
 */
export function chips(group, labels, first, choose) {
  const buttons = labels.map((label) => element("button", { type: "button" }, label));
  buttons.forEach((button, index) =>
    button.addEventListener("click", () => {
      for (const each of buttons) each.setAttribute("aria-pressed", String(each === button));
      choose(index);
    }),
  );
  group.append(...buttons);
  buttons[first].click();
}

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

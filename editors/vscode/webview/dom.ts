// Builds elements. Text goes in as text, never as markup.

import { visible } from "../src/text";

export type Child = Node | string | false | undefined;

export function h<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className = "", ...children: Child[]): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  fill(element, children);
  return element;
}

export function fill(element: Element, children: Child[]): void {
  element.replaceChildren(...children.flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : [])));
}

export function withProperties<E extends HTMLElement>(element: E, properties: Partial<E>): E {
  return Object.assign(element, properties);
}

/** Without a label, an icon is only decoration. */
export function icon(name: string, label?: string): HTMLElement {
  const element = h("span", `codicon codicon-${name}${name === "loading" ? " codicon-modifier-spin" : ""}`);
  return withProperties(element, label ? { role: "img", ariaLabel: label, title: label } : { ariaHidden: "true" });
}

export function button(className: string, action: () => void, ...children: Child[]): HTMLButtonElement {
  return withProperties(h("button", className, ...children), {
    onclick(event) {
      event.preventDefault(); // in a summary, it would fold the details too
      // After the first click of two, another button may lie under the pointer.
      if (event.detail <= 1) {
        action();
      }
    },
    onkeydown(event) {
      if (event.repeat && event.key === "Enter") {
        event.preventDefault();
      }
    },
  });
}

export function iconButton(name: string, label: string, action: () => void): HTMLButtonElement {
  return withProperties(button("plain", action, icon(name)), { title: label, ariaLabel: label });
}

/** Makes an element act as a link. It gets no address, so that nothing but the action can follow it. */
export function makeLink(element: HTMLElement, title: string, action: () => void): void {
  element.classList.add("link");
  const follow = (event: Event) => {
    event.preventDefault();
    action();
  };
  withProperties(element, { role: "link", tabIndex: 0, title, onclick: follow, onkeydown: (event) => { if (event.key === "Enter") follow(event); } });
}

/** Returns a function that fills an element, but only if its input has changed, so that the focus stays. */
export function region<Input>(element: HTMLElement, render: (input: Input) => Child[]): (input: Input | undefined) => void {
  let last: string | undefined;
  element.hidden = true;
  return (input) => {
    const now = JSON.stringify(input);
    if (now !== last) {
      last = now;
      fill(element, input === undefined ? [] : render(input));
      element.hidden = input === undefined;
    }
  };
}

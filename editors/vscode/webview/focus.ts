// Keeps the keyboard in the page when the control that has it is drawn anew, goes, or opens one of VS Code's lists.

/** Parts whose controls mean the same after a redraw. A question's do not: it is another question. */
const steadyParts = ".fold, .copy-bar, .problem, .welcome, .rows";

/** Makes a change to the page. If that takes the focused control away, its successor or else the fallback gets the focus. */
export function keepingFocus(change: () => void, fallback: () => void): void {
  const focused = document.hasFocus() ? document.activeElement : null;
  const part = focused?.closest(steadyParts);
  change();
  if (!focused || focused === document.body || (focused === document.activeElement && focused.checkVisibility())) {
    return;
  }
  const controls = [...(part?.querySelectorAll<HTMLElement>(focused.tagName) ?? [])];
  const successor = controls.findLast((control) => nameOf(control) === nameOf(focused) && control.checkVisibility());
  successor?.focus({ preventScroll: true });
  if (document.activeElement !== successor) {
    fallback();
  }
}

let opener: HTMLElement | null = null;

/** Notes the control that the user is leaving, and reports whether they work it with the keyboard. */
export function leaveByKeys(): boolean {
  opener = document.querySelector<HTMLElement>("button:focus-visible");
  return opener !== null;
}

/** Gives the focus back to the control that was left, if it is still there. */
export function comeBack(fallback: () => void): void {
  if (opener?.checkVisibility()) {
    opener.focus();
  } else {
    fallback();
  }
}

function nameOf(control: Element): string {
  // A fold has one summary, whose counts change.
  if (control.matches(".fold > summary")) {
    return "summary";
  }
  return control.ariaLabel ?? control.textContent;
}

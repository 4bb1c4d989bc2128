// The list from which the user picks a model.

import { type QuickPickItem, window } from "vscode";
import type { Listing } from "./protocol";
import { inert } from "./text";
import { joined } from "./words";

interface Item extends QuickPickItem {
  name?: string;
}

/**
 * Lets the user pick one of the models, or type the name of another. Returns the name, or one of the other items.
 * Enter takes the name or item that fits best, and what was typed only if none does.
 */
export function pickModel(listings: Promise<Listing[]>, current?: string, ...others: QuickPickItem[]): Promise<string | QuickPickItem | undefined> {
  const pick = window.createQuickPick<Item>();
  // VS Code puts a label that equals the typed text first, so this one never does.
  const asTyped: Item = { label: "", alwaysShow: true };
  let listed = current ? [current] : [];
  let captions = new Map<string, string>();
  const fill = () => {
    const typed = pick.value.trim();
    const items = listed.map((name) => ({ name, label: inert(name), description: joined(" · ", name === current && "in use", inert(captions.get(name) ?? "")) }));
    asTyped.label = `Use "${inert(typed)}" as typed`;
    // The list comes late and can be long, so the models go below the other items.
    const top = items.filter(({ name }) => name === current);
    const rest = items.filter(({ name }) => name !== current);
    pick.items = [...others, ...top, ...rest, ...(typed && !listed.includes(typed) ? [asTyped] : [])];
    if (typed) {
      // Until the list has come, a model may yet fit better than another item.
      const best = bestFit(listed, pick.busy ? [] : others, typed);
      pick.activeItems = [items.find(({ name }) => name === best) ?? others.find((item) => item === best) ?? asTyped];
    } else if (top.length > 0) {
      pick.activeItems = top;
    }
  };
  Object.assign(pick, { title: "Choose a model", placeholder: "Pick a model, or type its name. Prices are per million tokens", busy: true, ignoreFocusOut: true });
  const loaded = listings.then((all) => {
    captions = new Map(all.map(({ name, caption }) => [name, caption]));
    listed = [...new Set([...listed, ...captions.keys()])];
    pick.busy = false;
    fill();
  });
  pick.onDidChangeValue(fill);
  fill();
  pick.show();

  const accepted = async (): Promise<string | QuickPickItem | undefined> => {
    const [item] = pick.selectedItems;
    const typed = pick.value.trim();
    if (item && item !== asTyped) {
      return item.name ?? item;
    }
    if (!typed) {
      return undefined;
    }
    if (item && !pick.busy) {
      return typed;
    }
    // The user was quicker than the list, and has not chosen the typed text over it.
    await loaded;
    return bestFit(listed, others, typed) ?? typed;
  };
  return new Promise((resolve) => {
    pick.onDidAccept(async () => {
      const picked = await accepted();
      if (picked) {
        resolve(picked);
        pick.hide();
      }
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
  });
}

/** The start of a name or a label fits better than its middle, and a model better than another item. */
function bestFit(names: string[], others: QuickPickItem[], typed: string): string | QuickPickItem | undefined {
  const wanted = typed.toLowerCase();
  const words = ({ label }: QuickPickItem) => label.replace(/^\$\(.*?\)\s*/, "").toLowerCase();
  return (
    names.find((name) => name === typed) ??
    names.find((name) => name.toLowerCase().startsWith(wanted)) ??
    others.find((item) => words(item).startsWith(wanted)) ??
    names.find((name) => name.toLowerCase().includes(wanted)) ??
    others.find((item) => words(item).includes(wanted))
  );
}

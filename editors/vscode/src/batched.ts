// Patches come by the thousand, and each change on screen is a message to the window.

/** Returns a function that has the work done soon, and once for all the calls until then. */
export function batched(work: () => unknown, milliseconds = 150): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      work();
    }, milliseconds);
  };
}

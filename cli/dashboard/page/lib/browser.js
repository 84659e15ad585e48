// The browser's globals that `deno lint` does not know. Importing them lets it report every undefined name.

export const { CSS, document, history, matchMedia } = globalThis;

// Asking the daemon.

// Milliseconds. A daemon that is stopped or cut off says nothing, so silence for this long counts
// as its end.
const PATIENCE = 5000;

/** @type {(path: string) => Promise<any>} */
export async function fetchJson(path) {
    const abort = new AbortController();
    setTimeout(() => abort.abort(), PATIENCE);
    const reply = await fetch(path, {signal: abort.signal});
    if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
    return reply.json();
}

/**
 * Starts a module worker. Browsers refuse a worker's script from another origin, which is where an
 * embedded playground finds it, so there a one-line local script imports the real one.
 */
export function startWorker(url: string): Worker {
  const script = new URL(url, import.meta.url);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  const loader = new Blob([`import ${JSON.stringify(script.href)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(loader), { type: "module" });
}

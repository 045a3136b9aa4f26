/**
 * Starts a module worker. Browsers refuse a worker's script from another origin, which is where an
 * embedded playground finds it, so there a one-line local script imports the real one.
 */
export function startWorker(url: string): Worker {
  // Not against `import.meta.url`: webpack turns that into a `require` where it cannot see the path.
  const script = new URL(url, document.baseURI);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  const loader = new Blob([`import ${JSON.stringify(script.href)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(loader), { type: "module" });
}

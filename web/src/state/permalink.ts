/**
 * A workspace as the fragment of an address: `v1.` and the base64url of raw-deflated JSON, or
 * `example=NAME` for a gallery example. The command line reads and writes the first form too.
 */

import * as v from "valibot";
import { exampleWorkspace, findExample, unchangedExample } from "../learn/examples.ts";
import { isViewId } from "./views.ts";
import { type Workspace, WorkspaceSchema, withoutDefaults } from "./workspace.ts";

const VERSION = 1;
const MAX_INFLATED_BYTES = 1 << 20;

/** Says in a sentence for the visitor why a link does not open. */
export class LinkError extends Error {}

export async function encodeLink(workspace: Workspace): Promise<string> {
  const example = unchangedExample(workspace);
  if (example) {
    const { open } = workspace.view;
    return `example=${example.name}${open === example.view ? "" : `&view=${open}`}`;
  }
  const json = new Blob([JSON.stringify(withoutDefaults(workspace))]);
  if (json.size > MAX_INFLATED_BYTES) {
    throw new LinkError("These files are too large for a link, which holds at most 1 MiB.");
  }
  const deflated = json.stream().pipeThrough(new CompressionStream("deflate-raw"));
  return `v${VERSION}.${toBase64Url(new Uint8Array(await new Response(deflated).arrayBuffer()))}`;
}

export async function decodeLink(fragment: string): Promise<Workspace> {
  if (fragment.startsWith("example=")) return decodeExample(new URLSearchParams(fragment));
  const [, version, payload = ""] = /^v(\d+)\.(.*)$/s.exec(fragment) ?? [];
  if (Number(version) > VERSION) {
    throw new LinkError("This link was made by a newer version of scoplab. Reload to update.");
  }
  try {
    if (Number(version) !== VERSION) throw new SyntaxError("no version");
    return v.parse(WorkspaceSchema, JSON.parse(await inflate(fromBase64Url(payload))));
  } catch (error) {
    if (error instanceof LinkError) throw error;
    throw new LinkError("This link is damaged or cut short. Check that all of it was copied.");
  }
}

function decodeExample(fields: URLSearchParams): Workspace {
  const name = fields.get("example") ?? "";
  const example = findExample(name);
  if (!example) throw new LinkError(`This link names an unknown example, “${name.slice(0, 60)}”.`);
  const view = fields.get("view") ?? "";
  return exampleWorkspace(example, isViewId(view) ? view : example.view);
}

function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  let size = 0;
  const cap = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_INFLATED_BYTES) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  // A response hides the reason why its stream failed, so the size is looked at again.
  return new Response(inflated.pipeThrough(cap)).text().catch((error: unknown) => {
    if (size <= MAX_INFLATED_BYTES) throw error;
    throw new LinkError("This link is too large to open: it unpacks to more than 1 MiB.");
  });
}

function toBase64Url(bytes: Uint8Array): string {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64Url(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

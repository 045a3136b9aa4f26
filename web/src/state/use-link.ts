import { useEffect, useState } from "preact/hooks";
import { encodeLink } from "./permalink.ts";
import type { Workspace } from "./workspace.ts";

/** The fragment of a workspace's link once it is compressed, or why there is none. */
export function useLink(workspace: Workspace) {
  const [link, setLink] = useState<{ fragment?: string; problem?: string }>({});
  useEffect(() => {
    let current = true;
    encodeLink(workspace).then(
      (fragment) => current && setLink({ fragment }),
      ({ message }: Error) => current && setLink({ problem: message }),
    );
    return () => {
      current = false;
    };
  }, [workspace]);
  return link;
}

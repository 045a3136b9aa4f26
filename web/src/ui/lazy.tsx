import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { Empty } from "./answer.tsx";

/** A view whose code is fetched when it is first opened, which keeps the first load small. */
export function lazy(load: () => Promise<FunctionComponent>): FunctionComponent {
  const loaded = signal<FunctionComponent | undefined>(undefined);
  return () => {
    useEffect(() => {
      void load()
        .catch(() => Unavailable)
        .then((view) => {
          loaded.value = view;
        });
    }, []);
    const View = loaded.value;
    return View ? <View /> : <div aria-busy="true" />;
  };
}

function Unavailable() {
  return (
    <Empty title="This view could not be fetched">
      <p>Check the connection, and reload the page.</p>
    </Empty>
  );
}

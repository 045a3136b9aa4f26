import type { FunctionComponent } from "preact";
import { useErrorBoundary, useRef } from "preact/hooks";
import { CacheView } from "../run-engine/cache-view.tsx";
import { SweepView } from "../run-engine/sweep-view.tsx";
import { TimingView } from "../run-engine/timing-view.tsx";
import { useSession } from "../state/session.ts";
import { VIEW_GROUPS, type ViewId } from "../state/views.ts";
import { Empty } from "../ui/answer.tsx";
import { Button } from "../ui/controls.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { AssemblyView } from "./assembly.tsx";
import { DependencesView } from "./dependences.tsx";
import { OptimizedCView } from "./emitted.tsx";
import { JscopView } from "./jscop.tsx";
import { ModelView } from "./model.tsx";
import { OutputView } from "./output.tsx";
import { RegionsView } from "./regions.tsx";
import { ScheduleView } from "./schedule.tsx";
import { UnlessImported } from "./schedule-source.tsx";
import { SpaceView } from "./space.tsx";

const TransformView = lazy(
  async () => (await import("../transform/transform-view.tsx")).TransformView,
);

const COMPONENTS: Record<ViewId, FunctionComponent> = {
  scops: ModelView,
  dependences: DependencesView,
  regions: RegionsView,
  passes: lazy(async () => (await import("./passes.tsx")).PassesView),
  calculator: lazy(async () => (await import("./calculator.tsx")).CalculatorView),
  space: SpaceView,
  schedule: ScheduleView,
  c: OptimizedCView,
  rewritten: lazy(async () => (await import("./rewritten.tsx")).RewrittenView),
  transform: () => (
    <UnlessImported>
      <TransformView />
    </UnlessImported>
  ),
  jscop: JscopView,
  compare: lazy(async () => (await import("../compare/compare-view.tsx")).CompareView),
  assembly: AssemblyView,
  run: TimingView,
  cost: lazy(async () => (await import("../cost/cost-view.tsx")).CostView),
  tune: lazy(async () => (await import("../cost/tune-view.tsx")).TuneView),
  sweep: SweepView,
  cache: CacheView,
  gpu: lazy(async () => (await import("../gpu/gpu-view.tsx")).GpuView),
  output: OutputView,
};

/** All views, in two levels of tabs. Each group opens on the view that it was left on. */
export function GroupedViews() {
  const session = useSession();
  const { open } = session.view.value;
  const selected = VIEW_GROUPS.findIndex(({ views }) => views.some(({ id }) => id === open));
  const lastOpen = useRef<ViewId[]>(VIEW_GROUPS.map(({ views }) => views[0].id));
  lastOpen.current[selected] = open;
  const group = VIEW_GROUPS[selected] ?? VIEW_GROUPS[0];
  return (
    <Tabs
      label="Views"
      onPress={bringToTop}
      level="primary"
      titles={VIEW_GROUPS.map(({ title }) => title)}
      selected={selected}
      onSelect={(index) => session.setView({ open: lastOpen.current[index] })}
    >
      <ViewTabs label="Details" level="secondary" views={group.views} />
    </Tabs>
  );
}

/** On a phone the views lie below the source, where a new one would open out of sight. */
function bringToTop(tab: HTMLElement): void {
  const isBelowSource = tab.closest(".page") && tab.getBoundingClientRect().top > innerHeight / 2;
  if (isBelowSource) tab.scrollIntoView({ block: "start" });
}

interface ViewTabsProps {
  label: string;
  level: "primary" | "secondary";
  views: readonly { id: ViewId; title: string }[];
}

/** One level of tabs, which a single view does without. */
export function ViewTabs({ label, level, views }: ViewTabsProps) {
  const session = useSession();
  const { open } = session.view.value;
  const view = <OpenView key={`${open} ${session.generation.value}`} id={open} />;
  if (views.length < 2) return view;
  return (
    <Tabs
      label={label}
      level={level}
      titles={views.map(({ title }) => title)}
      selected={views.findIndex(({ id }) => id === open)}
      onSelect={(index) => session.setView({ open: views[index]?.id })}
    >
      {view}
    </Tabs>
  );
}

/** A fault in one view must not take the editor down with it. */
function OpenView({ id }: { id: ViewId }) {
  const [error, reset] = useErrorBoundary((fault: unknown) => reportError(fault));
  const View = COMPONENTS[id];
  if (!error) return <View />;
  return (
    <Empty title="This view could not be drawn">
      <pre>{String(error)}</pre>
      <Button label="Try again" onClick={reset} />
    </Empty>
  );
}

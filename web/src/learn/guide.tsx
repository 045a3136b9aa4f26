import { ArrowLeft, ArrowRight, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useScheduledAnalysis } from "../compiler/analysis.ts";
import { freshValue, useReport } from "../compiler/use-report.ts";
import { useSession } from "../state/session.ts";
import type { Workspace } from "../state/workspace.ts";
import { Scroller } from "../ui/answer.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { errorsOf } from "../ui/diagnostics.tsx";
import { Prose } from "../ui/prose.tsx";
import { exampleIn } from "./examples.ts";
import { LESSONS, type Lesson, lessonWorkspace, solvedWorkspace } from "./lessons.ts";
import { finishLesson } from "./progress.ts";

interface Props {
  onOpen(workspace: Workspace): void;
}

/** Above the editor: the current lesson, or what to look at in an example. */
export function Guide({ onOpen }: Props) {
  const session = useSession();
  const lesson = LESSONS.find(({ id }) => id === session.view.value.lesson);
  if (lesson) return <LessonText key={session.generation.value} lesson={lesson} onOpen={onOpen} />;
  return <ExampleNote key={session.generation.value} />;
}

/** The note outlasts small edits, which it often invites, but not a new program. */
function ExampleNote() {
  const files = useSession().files.value;
  const opened = useRef({
    example: exampleIn({ files }),
    firstLine: files[0]?.text.split("\n", 1)[0] ?? "",
  });
  const { example, firstLine } = opened.current;
  if (!example || !files[0]?.text.includes(firstLine)) return null;
  return (
    <Scroller label="About this example" class="guide">
      <p class="muted">
        <b>{example.title}.</b> <Prose text={example.note} />
      </p>
    </Scroller>
  );
}

function LessonText({ lesson, onOpen }: Props & { lesson: Lesson }) {
  const session = useSession();
  const position = LESSONS.indexOf(lesson);
  const [previous, next] = [LESSONS[position - 1], LESSONS[position + 1]];
  const done = useTaskCheck(lesson);
  const leave = () => session.setView({ lesson: null });
  return (
    <Scroller label="Lesson" class="guide">
      <div class="row">
        <h2>{lesson.title}</h2>
        <span class="muted">
          lesson {position + 1} of {LESSONS.length}
        </span>
        <span class="actions">
          <IconButton icon={X} label="Leave the tour" onClick={leave} />
        </span>
      </div>
      {lesson.paragraphs.map((paragraph) => (
        <p key={paragraph}>
          <Prose text={paragraph} />
        </p>
      ))}
      <p class={`task ${done ? "parallel" : "accent"}`} role="status">
        <b>{done ? "Done." : "Your task."}</b> <Prose text={lesson.task} />
      </p>
      <div class="row">
        <Button
          tone="quiet"
          label="Show a solution"
          onClick={() => onOpen(solvedWorkspace(lesson))}
        />
        <span class="actions">
          {previous && (
            <Button
              icon={ArrowLeft}
              tone="quiet"
              label="Back"
              onClick={() => onOpen(lessonWorkspace(previous))}
            />
          )}
          <Button
            icon={ArrowRight}
            tone={done ? "primary" : "plain"}
            label={next ? "Next lesson" : "Finish"}
            onClick={() => (next ? onOpen(lessonWorkspace(next)) : leave())}
          />
        </span>
      </div>
    </Scroller>
  );
}

/** Keeps its last answer while the reports are on their way. */
function useTaskCheck(lesson: Lesson): boolean {
  const analysis = freshValue(useScheduledAnalysis("view"));
  const space = freshValue(
    useReport("space", [useSession().input.value, { scop: 0, parameters: {} }]),
  );
  const done = useRef(false);
  if (analysis && space)
    done.current = errorsOf(analysis.diagnostics).length === 0 && lesson.isDone(analysis, space);
  // Saved before "Done." is painted, so that leaving at once loses nothing.
  useLayoutEffect(() => {
    if (done.current) finishLesson(lesson.id);
  }, [done.current]);
  return done.current;
}

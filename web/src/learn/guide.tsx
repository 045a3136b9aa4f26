import { ArrowLeft, ArrowRight, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ask } from "../compiler/client.ts";
import { describeFailure } from "../compiler/use-report.ts";
import { useSession } from "../state/session.ts";
import { sameData, type Workspace } from "../state/workspace.ts";
import { Scroller } from "../ui/answer.tsx";
import { Button, IconButton } from "../ui/controls.tsx";
import { Prose } from "../ui/prose.tsx";
import type { Ask } from "./attempt.ts";
import { exampleIn } from "./examples.ts";
import { hintFor, LESSONS, type Lesson, lessonWorkspace, solvedWorkspace } from "./lessons.ts";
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
  const { done, hint } = useTaskCheck(lesson);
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
      <div class={`task ${done ? "parallel" : "accent"}`} role="status">
        <p>
          <b>{done ? "Done." : "Your task."}</b> <Prose text={lesson.task} />
        </p>
        {hint && (
          <p class="muted">
            <b>Not yet.</b> <Prose text={hint} />
          </p>
        )}
      </div>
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

/** A hint moves the editor below it, so it waits for a pause in typing. */
const PAUSE_MS = 400;

/** Keeps its last answer while the next is on its way. */
function useTaskCheck(lesson: Lesson): { done: boolean; hint?: string } {
  const session = useSession();
  const input = session.input.value;
  const { second } = session.view.value;
  const [hint, setHint] = useState<string | null>();
  useEffect(() => {
    const { files, options, view } = lessonWorkspace(lesson);
    if (sameData([input, second], [{ files, options }, view.second])) return setHint(undefined);
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      try {
        const askLater: Ask = (method, question) =>
          ask(method, question, "background", stale.signal);
        const found = await hintFor(lesson, input, askLater, second);
        // Saved before "Done." is painted, so that leaving at once loses nothing.
        if (found === null) finishLesson(lesson.id);
        setHint(found);
      } catch (error) {
        if (!stale.signal.aborted) setHint(`The check failed: ${describeFailure(error)}`);
      }
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [lesson, input, second]);
  return { done: hint === null, hint: hint ?? undefined };
}

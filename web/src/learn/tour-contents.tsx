import type { Workspace } from "../state/workspace.ts";
import { LESSONS, lessonWorkspace } from "./lessons.ts";
import { finishedLessons } from "./progress.ts";

export function TourContents({ onOpen }: { onOpen(workspace: Workspace): void }) {
  return (
    <>
      <p class="muted">
        Short lessons on the polyhedral model. Each ends in a task that the page checks.
      </p>
      <ol class="menu">
        {LESSONS.map((lesson, index) => (
          <li key={lesson.id}>
            <button
              type="button"
              class="lesson-link"
              onClick={() => onOpen(lessonWorkspace(lesson))}
            >
              <span class="badge accent">{index + 1}</span>
              <b>{lesson.title}</b>
              {finishedLessons.value.includes(lesson.id) && (
                <span class="badge parallel">done</span>
              )}
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}

// Lists the files that a call or a session has changed, each with its difference and a way to undo it.

import { ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Button as AriaButton } from "react-aria-components";
import type { Call, FileChange } from "../../api";
import { Button } from "../../components/Button";
import { ErrorNotice, Notice, Pending } from "../../components/Notice";
import { VisibleText, visible } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { useAction } from "../../state/useAction";
import { FileDifference, FileName } from "./FileDifference";
import { CompareDialog, Conflicts, UndoAll } from "./UndoDialogs";
import { type Changes, canRedo, canUndo, useChanges } from "./useChanges";

const STEP = 30;

type Props = {
  changes: Changes;
  /** Whether an outside app made the calls, whose own tools Wicket does not see. */
  isByApp: boolean;
  opensFirst: boolean;
  action?: ReactNode;
};

export function ChangedFiles({ changes, isByApp, opensFirst, action }: Props): ReactElement {
  const { files, error, refresh, done } = changes;
  // The undo may since have been taken back somewhere else.
  const written = new Set(done?.report.undone.map(({ path }) => path));
  const stillHolds = files?.some((file) => written.has(file.path) && file.undone !== done?.isRedo);
  const undone = files?.filter(canRedo) ?? [];
  const [count, setCount] = useState(STEP);
  // Only one file opens by itself, however many later come to stand first.
  const [first, setFirst] = useState<string>();
  if (first === undefined && files?.[0]) setFirst(files[0].path);
  return (
    <section className="card changed-files" aria-label="Changed files">
      <div className="card-header">
        <h3>Changed files</h3>
        {files && files.length > 1 && <span className="dim">{files.length.toLocaleString("en")}</span>}
        <span className="row push">{action}</span>
      </div>
      {!files ? (
        <Pending what="the changes" error={error} retry={refresh} />
      ) : files.length === 0 ? (
        <p className="dim changed-note">No file has been changed through Wicket.</p>
      ) : (
        <ul>
          {files.slice(0, count).map((file) => (
            <Row
              key={file.path}
              changes={changes}
              file={file}
              startsOpen={opensFirst && file.path === first && canUndo(file)}
            />
          ))}
        </ul>
      )}
      {files && files.length > count && (
        <div className="changed-note">
          <Button variant="link" size="small" onPress={() => setCount(count * 4)}>
            Show more of the other {(files.length - count).toLocaleString("en")}
          </Button>
        </div>
      )}
      {/* It stands below the rows, so that it never moves another file's button under the pointer. */}
      {done && stillHolds ? (
        <Done key={done.report.id} done={done} revertDone={changes.revertDone} />
      ) : (
        undone.length > 0 && (
          <Report verb="Redo" act={() => changes.redo(undone)}>
            <VisibleText className="prose" text={`You undid ${named(undone)}.`} />
          </Report>
        )
      )}
      {isByApp && (
        <p className="dim changed-note">
          An agent's own edit and shell tools do not pass Wicket, so what they changed is not listed or undone.
        </p>
      )}
    </section>
  );
}

/** Shows a call's changed files. Render it only for a call that has some. */
export function CallChanges({ call, opensFirst }: { call: Call; opensFirst: boolean }): ReactElement {
  const changes = useChanges({ call: call.id });
  const isSeveral = (changes.files?.length ?? 0) > 1;
  return (
    <ChangedFiles
      changes={changes}
      isByApp={call.origin === "app"}
      opensFirst={opensFirst && !isSeveral}
      action={isSeveral && <UndoAll changes={changes} variant="link" size="small" />}
    />
  );
}

function named(files: FileChange[]): string {
  const [only, ...others] = files;
  return only && others.length === 0 ? `the change to ${only.name}` : pluralize(files.length, "change");
}

function Done({ done: { report, isRedo }, revertDone }: Pick<Required<Changes>, "done" | "revertDone">): ReactElement {
  return (
    <Report verb={isRedo ? "Undo again" : "Redo"} act={revertDone}>
      <VisibleText className="prose" text={`${isRedo ? "Redid" : "Undid"} ${named(report.undone)}.`} />
      {report.undone.some((file) => file.pushed) && " The remote still has the commits that were pushed."}
      {report.kept.length > 0 && ` Kept ${pluralize(report.kept.length, "folder")} that other files are in.`}
    </Report>
  );
}

type ReportProps = { verb: string; act: () => Promise<string[]>; children: ReactNode };

/** Says what was undone or redone, with a button that reverses it. `act` returns its conflicts. */
function Report({ verb, act, children }: ReportProps): ReactElement {
  const { busy, error, run } = useAction();
  const [conflicts, setConflicts] = useState<string[]>([]);
  return (
    <div className="changed-report">
      <Notice
        tone="accent"
        actions={
          <Button singleClick size="small" isPending={busy} onPress={() => run(() => act().then(setConflicts))}>
            {verb}
          </Button>
        }
      >
        {children}
      </Notice>
      <Conflicts paths={conflicts} />
      <ErrorNotice error={error} />
    </div>
  );
}

function Row({ changes, file, startsOpen }: { changes: Changes; file: FileChange; startsOpen: boolean }): ReactElement {
  const [isOpen, setOpen] = useState(startsOpen);
  const [isComparing, setComparing] = useState(false);
  const { busy, error, run } = useAction();
  const undo = (): void => run(async () => setComparing((await changes.undo([file.path])).length > 0));
  const [conflicts, setConflicts] = useState<string[]>([]);
  const redo = (): void => run(() => changes.redo([file]).then(setConflicts));
  const verb = file.editedSince ? "Compare" : "Undo";
  return (
    <li className="changed-file" data-undone={file.undone || undefined}>
      <div className="row changed-line">
        <AriaButton className="row changed-fold" aria-expanded={isOpen} onPress={() => setOpen(!isOpen)}>
          <ChevronRight size={13} className="dim" aria-hidden />
          <FileName file={file} />
        </AriaButton>
        {canUndo(file) && (
          <Button
            singleClick
            variant="link"
            size="small"
            aria-label={`${verb} ${visible(file.name)}`}
            isPending={busy}
            onPress={file.editedSince ? () => setComparing(true) : undo}
          >
            {verb}
          </Button>
        )}
        {file.undone && <span className="dim changed-state">Undone</span>}
        {canRedo(file) && (
          <Button
            singleClick
            variant="link"
            size="small"
            aria-label={`Redo ${visible(file.name)}`}
            isPending={busy}
            onPress={redo}
          >
            Redo
          </Button>
        )}
      </div>
      {file.note && !file.undone && (
        <p className="dim prose changed-why">
          <VisibleText text={file.note} />
        </p>
      )}
      {(error || (canRedo(file) && conflicts.length > 0)) && (
        <div className="changed-report">
          <Conflicts paths={conflicts} />
          <ErrorNotice error={error} />
        </div>
      )}
      {isOpen && <FileDifference changes={changes} file={file} />}
      {isComparing && <CompareDialog changes={changes} file={file} onClose={() => setComparing(false)} />}
    </li>
  );
}

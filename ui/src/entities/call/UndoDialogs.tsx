// Asks before an undo that takes back many files, or that goes over later edits.

import { type ReactElement, type ReactNode, useState } from "react";
import type { FileChange } from "../../api";
import { Button, type ButtonProps, SafeButton } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice, Notice } from "../../components/Notice";
import { VisibleText } from "../../components/VisibleText";
import { pluralize } from "../../lib/format";
import { useAction } from "../../state/useAction";
import { FileDifference, FileName } from "./FileDifference";
import { type Changes, canUndo } from "./useChanges";

/** How many files of each kind a dialog lists. */
const LISTED = 50;

export function Conflicts({ paths }: { paths: string[] }): ReactNode {
  return (
    paths.length > 0 && (
      <Notice tone="attention">
        Nothing was written, because {paths.length === 1 ? "this has" : "these have"} changed since:{" "}
        <VisibleText className="mono prose" text={paths.slice(0, 5).join(", ")} />
        {paths.length > 5 && ` and ${paths.length - 5} more`}
      </Notice>
    )
  );
}

type Props = { changes: Changes; onClose: () => void };

type Undoing = { problems: ReactNode; busy: boolean; undo: (paths: string[], forced: FileChange[]) => void };

/** Runs an undo from a dialog, which closes unless the undo fails or meets a conflict. */
function useUndoing({ changes, onClose }: Props): Undoing {
  const { busy, error, run } = useAction();
  const [conflicts, setConflicts] = useState<string[]>([]);
  const problems = (
    <>
      <Conflicts paths={conflicts} />
      <ErrorNotice error={error} />
    </>
  );
  async function undo(paths: string[], forced: FileChange[]): Promise<void> {
    const met = await changes.undo(paths, forced);
    setConflicts(met);
    if (met.length === 0) onClose();
  }
  return { problems, busy, undo: (paths, forced) => run(() => undo(paths, forced)) };
}

export function CompareDialog({ file, ...props }: Props & { file: FileChange }): ReactElement {
  const { problems, busy, undo } = useUndoing(props);
  return (
    <Dialog
      wide
      role="alertdialog"
      title={
        <>
          <VisibleText text={file.name} /> has changed since
        </>
      }
      subtitle="Going ahead also takes back these later edits. Wicket keeps them, so you can undo the undo."
      onEscape={props.onClose}
      footer={
        <>
          <SafeButton onPress={props.onClose}>Keep it</SafeButton>
          <Button singleClick variant="danger" isPending={busy} onPress={() => undo([file.path], [file])}>
            Undo anyway
          </Button>
        </>
      }
    >
      {problems}
      <div className="card">
        <h3 className="card-header">Later edits</h3>
        <FileDifference since changes={props.changes} file={file} />
      </div>
    </Dialog>
  );
}

function UndoAllDialog(props: Props): ReactElement {
  const { changes, onClose } = props;
  const { problems, busy, undo } = useUndoing(props);
  // A tick is for the file as it was shown, so it does not carry over to a conflict that appears later.
  const keyOf = (file: FileChange): string => `${file.editedSince}:${file.path}`;
  const [ticked, setTicked] = useState<string[]>([]);
  const files = changes.files?.filter((file) => !file.undone) ?? [];
  const plain = files.filter((file) => file.copied && !file.uncertain && !file.editedSince);
  const doubtful = files.filter((file) => file.copied && (file.uncertain || file.editedSince));
  const lost = files.filter((file) => !file.copied);
  const chosen = doubtful.filter((file) => ticked.includes(keyOf(file)));
  const forced = chosen.filter((file) => file.editedSince);
  const paths = [...plain, ...chosen].map(({ path }) => path);
  // With no paths the core picks the same files, and need not look up each of thousands.
  const isDefault = chosen.length === 0 && doubtful.every((file) => file.uncertain);
  const isUnticked = (file: FileChange): boolean => !ticked.includes(keyOf(file));
  return (
    <Dialog
      wide
      role="alertdialog"
      title={`Undo the changes of this ${"session" in changes.of ? "session" : "call"}?`}
      subtitle="The files go back to what they were before. The undo is on record, and can itself be undone."
      onEscape={onClose}
      footer={
        <>
          <SafeButton onPress={onClose}>Keep them</SafeButton>
          <Button
            singleClick
            variant={forced.length > 0 ? "danger" : "primary"}
            isPending={busy}
            isDisabled={paths.length === 0}
            onPress={() => undo(isDefault ? [] : paths, forced)}
          >
            Undo {pluralize(paths.length, "change")}
          </Button>
        </>
      }
    >
      {problems}
      <Group title="Will be undone" files={plain}>
        {(file) => <FileName file={file} />}
      </Group>
      <Group
        title="Undone only if you tick them"
        files={doubtful}
        action={
          doubtful.length > 1 && (
            <Button
              variant="link"
              size="small"
              className="push"
              onPress={() => setTicked(doubtful.some(isUnticked) ? doubtful.map(keyOf) : [])}
            >
              {doubtful.some(isUnticked) ? "Tick all" : "Tick none"}
            </Button>
          )
        }
      >
        {(file) => (
          <Doubtful
            changes={changes}
            file={file}
            isTicked={!isUnticked(file)}
            onChange={(tick) =>
              setTicked(tick ? [...ticked, keyOf(file)] : ticked.filter((key) => key !== keyOf(file)))
            }
          />
        )}
      </Group>
      <Group title="Cannot be undone" files={lost}>
        {(file) => (
          <>
            <FileName file={file} />
            <VisibleText className="dim prose" text={file.note ?? ""} />
          </>
        )}
      </Group>
    </Dialog>
  );
}

type GroupProps = { title: string; files: FileChange[]; action?: ReactNode; children: (file: FileChange) => ReactNode };

function Group({ title, files, action, children }: GroupProps): ReactNode {
  return (
    files.length > 0 && (
      <section className="card undo-group" aria-label={title}>
        <div className="card-header">
          <h3>{title}</h3>
          {action}
        </div>
        <ul>
          {files.slice(0, LISTED).map((file) => (
            <li key={file.path}>{children(file)}</li>
          ))}
          {files.length > LISTED && <li className="dim">And {(files.length - LISTED).toLocaleString("en")} more</li>}
        </ul>
      </section>
    )
  );
}

type DoubtfulProps = { changes: Changes; file: FileChange; isTicked: boolean; onChange: (isTicked: boolean) => void };

function Doubtful({ changes, file, isTicked, onChange }: DoubtfulProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <div className="row">
        <Checkbox isSelected={isTicked} onChange={onChange}>
          <FileName file={file} />
        </Checkbox>
        <Button variant="link" size="small" className="push" aria-expanded={isOpen} onPress={() => setOpen(!isOpen)}>
          Compare
        </Button>
      </div>
      <p className="dim prose undo-why">
        {file.note} {file.editedSince && "Undoing it also takes back the later edits."}
      </p>
      {isOpen && <FileDifference changes={changes} file={file} since={file.editedSince} />}
    </>
  );
}

export function UndoAll({ changes, ...look }: { changes: Changes } & ButtonProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  function open(): void {
    changes.refresh();
    setOpen(true);
  }
  return (
    <>
      {changes.files?.some(canUndo) && (
        <Button {...look} onPress={open}>
          Undo all…
        </Button>
      )}
      {isOpen && <UndoAllDialog changes={changes} onClose={() => setOpen(false)} />}
    </>
  );
}

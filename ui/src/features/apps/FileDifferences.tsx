// Shows how an app's files change.

import type { ReactNode } from "react";
import type { FileDifference } from "../../api";
import { Diff, DiffCounts } from "../../components/Diff";
import { VisibleText, visible } from "../../components/VisibleText";

export function FileDifferences({ files }: { files: FileDifference[] }): ReactNode {
  return files.map(({ path, difference }) => (
    <div key={path} className="card app-file">
      <p className="row app-file-name">
        <VisibleText className="mono prose" text={path} />
        <DiffCounts {...difference} />
      </p>
      <Diff lines={difference.lines} file={path} label={`Change to ${visible(path)}`} />
    </div>
  ));
}

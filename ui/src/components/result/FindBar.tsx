// Shows the bar that finds a phrase in a result and steps through its matches.

import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type ReactElement, type Ref, useMemo, useState } from "react";
import { Input } from "react-aria-components";
import type { ApiError, ResultMatch, ResultTab } from "../../api";
import { useReply } from "../../state/useReply";
import { Button } from "../Button";
import type { Search } from "../json-view/useRows";

interface Finding {
  /** The last search that the core has answered. A new object makes its match scroll into view. */
  search?: Search & ResultMatch;
  error?: ApiError;
  step: (by: number) => void;
}

/** Searches a tab of the open result with this id. */
export function useFinding(id: number, tab: ResultTab, phrase: string): Finding {
  const subject = JSON.stringify([id, tab, phrase]);
  const [stepped, setStepped] = useState({ subject, position: 0 });
  const position = stepped.subject === subject ? stepped.position : 0;
  const { reply, error } = useReply("find_in_result", phrase === "" ? null : { id, tab, phrase, position });
  const answered = useMemo(
    () => reply && { id, tab, search: { ...reply, phrase, position } },
    [reply, id, tab, phrase, position],
  );
  const [last, setLast] = useState(answered);
  if (answered !== last && (answered || phrase === "")) setLast(answered);
  const search = last?.id === id && last.tab === tab ? last.search : undefined;
  const count = search?.count ?? 0;
  return {
    search,
    error,
    step: (by) =>
      count > 0 && search?.phrase === phrase && setStepped({ subject, position: (position + by + count) % count }),
  };
}

function countOf({ position, count, hasMore }: Search & ResultMatch): string {
  const total = `${count.toLocaleString("en")}${hasMore ? "+" : ""}`;
  return count === 0 ? "No matches" : `${(position + 1).toLocaleString("en")} of ${total}`;
}

type Props = {
  phrase: string;
  finding: Finding;
  onChange: (phrase: string) => void;
  onClose: () => void;
  ref: Ref<HTMLInputElement>;
};

export function FindBar({ phrase, finding: { search, error, step }, onChange, onClose, ref }: Props): ReactElement {
  const count = search?.count ?? 0;
  const small = { variant: "quiet", size: "small" } as const;
  return (
    <div className="row result-find">
      <Input
        ref={ref}
        autoFocus
        aria-label="Find in the result"
        placeholder="Find in the result"
        className="input"
        autoComplete="off"
        spellCheck={false}
        value={phrase}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
          else if (event.key === "Escape") onClose();
          else return;
          event.preventDefault();
          event.stopPropagation();
        }}
      />
      <output className="dim result-count">{error ? error.message : search && countOf(search)}</output>
      <Button
        {...small}
        icon={ChevronUp}
        aria-label="Previous match"
        isDisabled={count === 0}
        onPress={() => step(-1)}
      />
      <Button {...small} icon={ChevronDown} aria-label="Next match" isDisabled={count === 0} onPress={() => step(1)} />
      <Button {...small} icon={X} aria-label="Close Find" onPress={onClose} />
    </div>
  );
}

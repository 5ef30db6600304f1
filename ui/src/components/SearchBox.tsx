// A search field that steers the list below it.

import { Search } from "lucide-react";
import type { ReactElement } from "react";
import { Input } from "react-aria-components";
import { type Rows, steering } from "./VirtualListBox";

type Props<Item> = {
  label: string;
  placeholder: string;
  value: string;
  onChange: (value: string) => void;
  rows: Rows<Item>;
  autoFocus?: boolean;
};

export function SearchBox<Item>({ label, onChange, rows, ...props }: Props<Item>): ReactElement {
  return (
    <div className="search-box">
      <Search size={14} aria-hidden />
      <Input
        {...props}
        {...steering(rows)}
        role="combobox"
        aria-label={label}
        aria-controls={rows.id}
        aria-expanded={rows.items.length > 0}
        autoComplete="off"
        spellCheck={false}
        className="input"
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

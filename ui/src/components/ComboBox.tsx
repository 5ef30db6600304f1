// Text entry with a list of suggestions, none of which has to be taken.

import { ChevronDown } from "lucide-react";
import { type ReactElement, useContext, useEffect, useEffectEvent } from "react";
import {
  Button as AriaButton,
  ComboBox as AriaComboBox,
  ComboBoxStateContext,
  Input,
  ListBox,
  ListBoxItem,
  Popover,
} from "react-aria-components";
import { FieldFrame, type FieldProps } from "./Field";
import { VisibleText } from "./VisibleText";

type Props = FieldProps & {
  value: string;
  onChange: (value: string) => void;
  suggestions: string[];
  /** The suggestions were made for the text, and may arrive after it. */
  isNarrowed?: boolean;
  placeholder?: string;
  autoFocus?: boolean;
  "aria-label"?: string;
};

const SHOWN = 50;

/** React Aria opens the list only at a keystroke, when it may still be empty. */
function OpenOnArrival({ suggestions }: { suggestions: string[] }): null {
  const state = useContext(ComboBoxStateContext);
  const open = useEffectEvent(() => {
    if (state?.isFocused && state.inputValue !== "" && !suggestions.includes(state.inputValue))
      state.open(null, "input");
  });
  const arrived = suggestions.join("\n");
  useEffect(() => {
    if (arrived) open();
  }, [arrived]);
  return null;
}

export function ComboBox({
  label,
  note,
  description,
  error,
  className = "",
  value,
  onChange,
  suggestions,
  isNarrowed,
  placeholder,
  ...props
}: Props): ReactElement {
  const typed = isNarrowed || suggestions.includes(value) ? "" : value.toLowerCase();
  const items = suggestions
    .filter((text) => text.toLowerCase().includes(typed))
    .slice(0, SHOWN)
    .map((id) => ({ id }));
  return (
    <AriaComboBox
      {...props}
      allowsCustomValue
      items={items}
      inputValue={value}
      onInputChange={onChange}
      validationBehavior="aria"
      isInvalid={Boolean(error)}
      className={`field ${className}`}
    >
      <FieldFrame {...{ label, note, description, error }}>
        <div className="combo-box">
          <Input placeholder={placeholder} className="input mono" />
          {items.length > 0 && (
            <AriaButton className="button button-quiet button-square">
              <ChevronDown size={14} aria-hidden />
            </AriaButton>
          )}
        </div>
      </FieldFrame>
      {isNarrowed && <OpenOnArrival suggestions={suggestions} />}
      <Popover className="popover" offset={4}>
        <ListBox<{ id: string }>>
          {({ id }) => (
            <ListBoxItem textValue={id} className="popover-item">
              <VisibleText className="mono" text={id} />
            </ListBoxItem>
          )}
        </ListBox>
      </Popover>
    </AriaComboBox>
  );
}

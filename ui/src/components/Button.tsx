// Buttons, in the few looks that the app has.

import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode, Ref } from "react";
import { Button as AriaButton, type ButtonProps as AriaButtonProps } from "react-aria-components";
import { localKeys } from "./keys";
import "./controls.css";

export type ButtonProps = Omit<AriaButtonProps, "children" | "className"> & {
  /** `quiet` is dim text and `link` is accent text; neither has a border. */
  variant?: "plain" | "primary" | "danger" | "quiet" | "link";
  size?: "normal" | "small";
  /** With no children, give the button an `aria-label`. */
  icon?: LucideIcon;
  /** A key that does the same. It is shown, not bound. */
  shortcut?: string;
  className?: string;
  children?: ReactNode;
  ref?: Ref<HTMLButtonElement>;
};

export function Button({
  variant = "plain",
  size = "normal",
  icon: Icon,
  shortcut,
  className = "",
  children,
  isPending,
  ...props
}: ButtonProps): ReactElement {
  const shape = children === undefined ? "button-square" : "";
  // An icon alone says what it does when the pointer rests on it.
  const title = children === undefined ? props["aria-label"] : undefined;
  // React Aria's own `isPending` leaves a nameless image in its live region whenever the button then goes away.
  const waiting = isPending && ({ "aria-disabled": true, type: "button", onPress: undefined } as const);
  return (
    <AriaButton
      {...props}
      {...waiting}
      render={(dom) => <button {...dom} title={title} />}
      className={`button button-${variant} button-${size} ${shape} ${className}`}
    >
      {Icon && <Icon size={14} aria-hidden />}
      {children}
      {shortcut && <kbd className="shortcut" aria-hidden data-keys={localKeys(shortcut)} />}
    </AriaButton>
  );
}

/** A dialog's way out, which does what Escape does. The focus starts on it. */
export function SafeButton(props: ButtonProps): ReactElement {
  return <Button autoFocus shortcut="Esc" {...props} />;
}

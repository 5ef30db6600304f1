// Leads the person to what a form got wrong.

import { type RefObject, useEffect } from "react";
import type { FieldError } from "../api";

/** Each time that `errors` is a new list, focuses the first invalid control in `form`, or else shows its message. */
export function useErrorFocus(form: RefObject<HTMLElement | null>, errors: FieldError[] | undefined): void {
  useEffect(() => {
    if (!errors?.length) return;
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    form.current?.querySelector(".field-error:not(:empty)")?.scrollIntoView({ block: "nearest" });
  }, [form, errors]);
}

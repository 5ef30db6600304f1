// Failures and outcomes of actions that have no place of their own to show them.

import { create } from "zustand";
import { type ApiError, type Args, asApiError, type Command, rpc } from "../api";

const SHOWN = 3;
const NEWS_MS = 8000;

export const useToasts = create<{ errors: ApiError[]; news?: { text: string } }>(() => ({ errors: [] }));

export function dismiss(message: string): void {
  useToasts.setState(({ errors }) => ({ errors: errors.filter((error) => error.message !== message) }));
}

export function report(cause: unknown): void {
  const error = asApiError(cause);
  dismiss(error.message);
  useToasts.setState(({ errors }) => ({ errors: [...errors, error].slice(-SHOWN) }));
}

/** Says for a moment that something went well. */
export function tell(text: string): void {
  const news = { text };
  useToasts.setState({ news });
  setTimeout(() => useToasts.setState((toasts) => (toasts.news === news ? { news: undefined } : {})), NEWS_MS);
}

/** Sends a command whose effect arrives as events. */
export function send<Name extends Command>(command: Name, args: Args<Name>): void {
  rpc(command, args).catch(report);
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../base/hooks.js";

interface RowActions extends Pick<ReturnType<typeof useAction>, "isBusy" | "error"> {
  /** The row asks for a reason before it pauses. */
  isAsking: boolean;
  setAsking(isAsking: boolean): void;
  act(change: Promise<unknown>): Promise<void>;
  button(label: string, onClick: () => unknown): VNode;
}

/** For a row whose subject an operator can pause and resume. */
export function useRowActions(onChange: () => void): RowActions {
  const [isAsking, setAsking] = useState(false);
  const { run, isBusy, error } = useAction();
  return {
    isAsking,
    setAsking,
    isBusy,
    error,
    act: (change) => run(() => change.then(onChange)).then(() => setAsking(false)),
    button: (label, onClick) => (
      <button type="button" disabled={isBusy} onClick={onClick}>
        {label}
      </button>
    ),
  };
}

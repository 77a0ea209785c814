import { useCallback, useEffect, useRef, useState } from "preact/hooks";

export interface Loading<T> {
  value?: T;
  error?: Error;
  reload(): void;
}

/** Loads whenever `key` changes, and again every `everyMs` while the tab is in view. Requests never overlap. */
export function useLoad<T>(key: string, load: () => Promise<T>, everyMs?: number): Loading<T> {
  const [state, setState] = useState<{ key: string; value?: T; error?: Error }>({ key });
  const latest = useRef(load);
  latest.current = load;
  const reload = useRef(() => {});

  useEffect(() => {
    let isLive = true;
    let asked = 0;
    const drain = async (): Promise<void> => {
      for (; isLive && asked > 0; asked = Math.min(asked - 1, 1)) {
        const result = await latest.current().then(
          (value) => ({ value, error: undefined }),
          (error: Error) => ({ error }),
        );
        if (isLive) setState((last) => ({ ...(last.key === key && last), key, ...result }));
      }
    };
    reload.current = () => void (asked++ === 0 && drain());
    reload.current();
    return () => {
      isLive = false;
    };
  }, [key]);

  useEffect(() => {
    const timer = everyMs && window.setInterval(() => document.hidden || reload.current(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);

  return { ...(state.key === key && state), reload: useCallback(() => reload.current(), []) };
}

interface ActionState {
  isBusy: boolean;
  error?: Error;
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): ActionState {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    }
  };
  return { ...state, run };
}

/** A submit handler that gets the form's fields by name. */
export function submitting(handle: (fields: Record<string, string>) => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    handle(Object.fromEntries([...fields].map(([name, value]) => [name, String(value).trim()])));
  };
}

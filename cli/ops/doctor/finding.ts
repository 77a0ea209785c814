export interface Finding {
  name: string;
  /** `warn` still works, but less well. */
  status: "ok" | "warn" | "fail";
  message: string;
  fix?: string;
}

export function well(name: string, message: string): Finding {
  return { name, status: "ok", message };
}

export function warning(name: string, message: string, fix: string): Finding {
  return { name, status: "warn", message, fix };
}

export function fault(name: string, message: string, fix: string): Finding {
  return { name, status: "fail", message, fix };
}

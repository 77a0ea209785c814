import type { Socket } from "node:net";

/** Opens a TCP connection for a process that may not open one itself. An IPv6 host has no brackets. */
export type Dial = (host: string, port: number) => Promise<Socket>;

// A thread or a Node process that a worker starts loads this first. A process has its terms in this module's address.
import { getEnvironmentData } from "node:worker_threads";
import { installGuard } from "./guard.js";
import { TERMS_KEY } from "./terms.js";

const written = decodeURIComponent(new URL(import.meta.url).search.slice(1));
const terms = written ? JSON.parse(written) : getEnvironmentData(TERMS_KEY);
if (terms) installGuard(terms);

/** The JetStream API's error codes that more than one kind of write must tell apart. */

/** A conditional write named a last sequence that is not the subject's. */
export const OVERWRITTEN = 10071;
/** The same on a cluster, while another write to the subject is in flight. */
export const BEING_WRITTEN = 10164;
export const CONFLICTS = [OVERWRITTEN, BEING_WRITTEN];
/** Among its causes is a full queue. */
export const STORE_FAILED = 10077;
export const NO_MESSAGE = 10037;

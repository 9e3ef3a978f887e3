package io.deltaberg.concurrent;

/**
 * Ends a job that must wait for heap, so that it waits with no thread and no memory. The {@link
 * Scheduler} runs it again from the start. Code in between must let this pass.
 */
public final class JobDeferredException extends RuntimeException {
  JobDeferredException() {
    super("The job waits for heap", null, false, false);
  }
}

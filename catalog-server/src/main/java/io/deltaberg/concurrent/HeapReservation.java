package io.deltaberg.concurrent;

/**
 * The heap that one running job may hold. A job cannot know its size before it has looked at its
 * input, so it starts small and reports what it is about to need. Thread-safe.
 *
 * <p>No method waits. If the heap is taken, it throws {@link JobDeferredException}, and the job is
 * run again once the larger reservation can be made.
 */
public interface HeapReservation {
  /** For work that no scheduler runs. */
  HeapReservation UNLIMITED =
      new HeapReservation() {
        @Override
        public void expect(long bytes) {}

        @Override
        public void expectLongRun() {}

        @Override
        public void use(long bytes) {}

        @Override
        public boolean tryUseSpare(long bytes) {
          return true;
        }

        @Override
        public void yieldIfOverdue() {}
      };

  /** Reserves an estimate of what the job will hold in all. An estimate never fails a job. */
  void expect(long bytes);

  /** Makes the job a large one whatever heap it needs, so that it keeps no short job waiting. */
  void expectLongRun();

  /**
   * Counts bytes that the job now holds, or no longer holds if they are negative.
   *
   * @throws NotEnoughHeapException if the job would not fit even alone
   */
  void use(long bytes);

  /** Asks for heap that the job can do without. It is held until the job ends. */
  boolean tryUseSpare(long bytes);

  /** For work that can resume: defers a large job that has kept another waiting for long. */
  void yieldIfOverdue();
}

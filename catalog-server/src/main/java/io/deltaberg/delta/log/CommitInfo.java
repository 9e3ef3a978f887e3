package io.deltaberg.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is used of a {@code commitInfo} action. Absent texts are empty. */
record CommitInfo(String operation, String txnId, String engine, @Nullable Long inCommitMillis) {
  static final CommitInfo NONE = new CommitInfo("UNKNOWN", "", "", null);

  /** These add files that another writer may have made. */
  private static final Set<String> ADOPTING = Set.of("RESTORE", "CLONE", "CONVERT");

  static CommitInfo parse(JsonNode json) {
    long inCommit = json.path("inCommitTimestamp").asLong(-1);
    return new CommitInfo(
        json.path("operation").asText(NONE.operation),
        json.path("txnId").asText(""),
        // Early releases of delta-rs name themselves only in clientVersion.
        json.path("engineInfo").asText(json.path("clientVersion").asText("")),
        inCommit < 0 ? null : inCommit);
  }

  /** Delta Kernel and delta-rs have no session time zone: they write partition values in UTC. */
  boolean logsInUtc() {
    return !ADOPTING.contains(operation)
        && (engine.startsWith("delta-rs") || engine.startsWith("Kernel-"));
  }
}

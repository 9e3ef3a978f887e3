package io.deltaberg.auth.vending;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The IAM policy that narrows a role to reading some folders. */
final class SessionPolicy {
  private static final Pattern SPECIAL = Pattern.compile("[*?$]");
  private static final String GET = "s3:GetObject";
  private static final String LIST = "s3:ListBucket";
  private static final String LOCATE = "s3:GetBucketLocation";
  private static final String DECRYPT = "kms:Decrypt";
  private static final List<String> ANY = List.of("*");

  /** STS takes only Latin-1 in a policy; JSON's escapes carry the rest. */
  private static final ObjectWriter ASCII =
      new ObjectMapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private final ObjectNode policy =
      JsonNodeFactory.instance.objectNode().put("Version", "2012-10-17");
  private final ArrayNode statements = policy.putArray("Statement");

  private SessionPolicy() {}

  /**
   * On AWS, a bucket's or key's own policy can grant a session more than its session policy allows,
   * and only an explicit Deny stops that. So the Deny statements name the folders. The Allow names
   * only their buckets, because repeating the folders would halve the longest location that fits.
   *
   * @param kmsKeys empty for every key that the role may use
   */
  static String forAws(List<Folder> folders, String partition, List<String> kmsKeys) {
    Map<String, List<String>> prefixesByBucket = new LinkedHashMap<>();
    List<String> objects = new ArrayList<>();
    for (Folder folder : folders) {
      String bucket = bucket(folder, partition);
      prefixesByBucket.computeIfAbsent(bucket, unused -> new ArrayList<>()).add(keys(folder));
      objects.add(bucket + "/" + keys(folder));
    }
    List<String> buckets = List.copyOf(prefixesByBucket.keySet());
    List<String> keys = kmsKeys.isEmpty() ? ANY : kmsKeys;

    SessionPolicy policy = new SessionPolicy();
    policy.add(
        "Allow",
        "Action",
        List.of(GET, LIST, LOCATE),
        "Resource",
        buckets.stream().flatMap(bucket -> Stream.of(bucket, bucket + "/*")).toList());
    policy.add("Allow", "Action", List.of(DECRYPT), "Resource", keys);
    policy.add("Deny", "NotAction", List.of(GET, LIST, LOCATE, DECRYPT), "Resource", ANY);
    policy.add(
        "Deny",
        "Action",
        List.of("s3:*"),
        "NotResource",
        Stream.concat(buckets.stream(), objects.stream()).toList());
    prefixesByBucket.forEach(
        (bucket, prefixes) ->
            when(
                policy.add("Deny", "Action", List.of(LIST), "Resource", List.of(bucket)),
                "StringNotLike",
                "s3:prefix",
                prefixes));
    // Otherwise the holder could decrypt anything under a key by calling KMS itself.
    when(
        policy.add("Deny", "Action", List.of(DECRYPT), "Resource", ANY),
        "StringNotLike",
        "kms:ViaService",
        List.of("s3.*"));
    return policy.toJson();
  }

  /**
   * Only Allow statements, because MinIO learned {@code NotResource} only in 2025 and rejects a
   * policy that it cannot parse. It never adds a bucket's policy to a session's.
   */
  static String forCompatibleStore(List<Folder> folders, List<String> kmsKeys) {
    SessionPolicy policy = new SessionPolicy();
    for (Folder folder : folders) {
      String bucket = bucket(folder, "aws");
      policy.add("Allow", "Action", List.of(GET), "Resource", List.of(bucket + "/" + keys(folder)));
      when(
          policy.add("Allow", "Action", List.of(LIST), "Resource", List.of(bucket)),
          "StringLike",
          "s3:prefix",
          List.of(keys(folder)));
    }
    if (!kmsKeys.isEmpty()) {
      when(
          policy.add("Allow", "Action", List.of(DECRYPT), "Resource", kmsKeys),
          "StringLike",
          "kms:ViaService",
          List.of("s3.*"));
    }
    return policy.toJson();
  }

  private static String bucket(Folder folder, String partition) {
    return "arn:%s:s3:::%s".formatted(partition, folder.authority());
  }

  private static String keys(Folder folder) {
    return literal(folder.prefix()) + "*";
  }

  private ObjectNode add(
      String effect,
      String actionKey,
      List<String> actions,
      String resourceKey,
      List<String> resources) {
    ObjectNode statement = statements.addObject().put("Effect", effect);
    put(statement, actionKey, actions);
    put(statement, resourceKey, resources);
    return statement;
  }

  private static void when(ObjectNode statement, String operator, String key, List<String> values) {
    put(statement.putObject("Condition").putObject(operator), key, values);
  }

  /** IAM takes a single value without brackets, and every character counts against STS's limit. */
  private static void put(ObjectNode parent, String key, List<String> values) {
    if (values.size() == 1) {
      parent.put(key, values.get(0));
    } else {
      values.forEach(parent.putArray(key)::add);
    }
  }

  private String toJson() {
    try {
      return ASCII.writeValueAsString(policy);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** IAM reads these characters as wildcards and variables unless each is written as ${c}. */
  static String literal(String text) {
    return SPECIAL.matcher(text).replaceAll("\\${$0}");
  }
}

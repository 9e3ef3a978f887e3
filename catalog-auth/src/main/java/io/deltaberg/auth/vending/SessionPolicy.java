package io.deltaberg.auth.vending;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.regex.Pattern;

/** The IAM policy that narrows a role to reading some folders. */
final class SessionPolicy {
  private static final Pattern SPECIAL = Pattern.compile("[*?$]");

  /** STS takes only Latin-1 in a policy; JSON's escapes carry the rest. */
  private static final ObjectWriter ASCII =
      new ObjectMapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private SessionPolicy() {}

  static String toRead(List<Folder> folders, String partition, List<String> kmsKeys) {
    ObjectNode policy = JsonNodeFactory.instance.objectNode().put("Version", "2012-10-17");
    ArrayNode statements = policy.putArray("Statement");
    for (Folder folder : folders) {
      String bucket = "arn:%s:s3:::%s".formatted(partition, folder.authority());
      String keys = literal(folder.prefix()) + "*";
      allow(statements, "s3:GetObject").put("Resource", bucket + "/" + keys);
      allow(statements, "s3:ListBucket")
          .put("Resource", bucket)
          .putObject("Condition")
          .putObject("StringLike")
          .put("s3:prefix", keys);
    }
    if (!kmsKeys.isEmpty()) {
      ObjectNode decrypt = allow(statements, "kms:Decrypt");
      kmsKeys.forEach(decrypt.putArray("Resource")::add);
      // Otherwise the holder could decrypt anything under the key by calling KMS itself.
      decrypt.putObject("Condition").putObject("StringLike").put("kms:ViaService", "s3.*");
    }
    try {
      return ASCII.writeValueAsString(policy);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ObjectNode allow(ArrayNode statements, String action) {
    return statements.addObject().put("Effect", "Allow").put("Action", action);
  }

  /** IAM reads these characters as wildcards and variables unless each is written as ${c}. */
  static String literal(String text) {
    return SPECIAL.matcher(text).replaceAll("\\${$0}");
  }
}

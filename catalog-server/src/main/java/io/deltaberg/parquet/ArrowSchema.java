package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Set;

/**
 * The schema that Arrow's writers embed in a footer. Readers built on Arrow prefer its types to
 * Parquet's, and PyIceberg rejects a file if it has no counterpart for one of them.
 *
 * <p>The schema is a FlatBuffer. The numbers here are those of Arrow's {@code Message.fbs} and
 * {@code Schema.fbs}.
 */
public final class ArrowSchema {
  /** Among a footer's key-value pairs. */
  public static final String KEY = "ARROW:schema";

  private static final Set<String> UTC = Set.of("", "UTC", "Etc/UTC", "+00:00", "Z");
  private static final int MAX_DEPTH = 256;

  private final ByteBuffer bytes;

  /** Offsets may share their targets, so a walk could otherwise take very long. */
  private int visitsLeft;

  private ArrowSchema(byte[] message) {
    bytes = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    visitsLeft = message.length;
  }

  /** Describes the first type that PyIceberg rejects or cannot filter; empty if there is none. */
  static String unusualType(ByteBuffer base64) {
    try {
      byte[] text = new byte[base64.remaining()];
      base64.duplicate().get(text);
      return new ArrowSchema(Base64.getMimeDecoder().decode(text)).inMessage();
    } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
      return "damaged";
    }
  }

  private String inMessage() {
    // The message follows its length, and since Arrow 0.15 a marker before that.
    int message = follow(bytes.getInt(0) == -1 ? 8 : 4);
    return inFields(member(follow(member(message, 2)), 1), 0);
  }

  private String inFields(int vector, int depth) {
    for (int i = 0; i < length(vector); i++) {
      if (depth > MAX_DEPTH || --visitsLeft < 0) {
        throw new IllegalArgumentException("The fields form no tree");
      }
      int field = element(vector, i);
      String unusual = isExtension(field) ? "an extension type" : ofType(field);
      unusual = unusual.isEmpty() ? inFields(member(field, 5), depth + 1) : unusual;
      if (!unusual.isEmpty()) {
        return unusual;
      }
    }
    return "";
  }

  private String ofType(int field) {
    return switch (bytes.get(member(field, 2))) {
      case 7 -> {
        int bits = member(follow(member(field, 3)), 2);
        yield bits < 0 || bytes.getInt(bits) == 128 ? "" : "a decimal that is not 128 bits wide";
      }
      case 10 -> UTC.contains(text(member(follow(member(field, 3)), 1))) ? "" : "a time zone";
      case 16 ->
          bytes.get(member(element(member(field, 5), 0), 2)) == 13
              ? "a fixed-size list of structs"
              : "";
      case 18 -> "a duration";
      case 23, 24, 25, 26 -> "a view type";
      default -> "";
    };
  }

  /** Arrow restores its own extension types, and passes over those of others. */
  private boolean isExtension(int field) {
    int pairs = member(field, 6);
    for (int i = 0; i < length(pairs) && --visitsLeft >= 0; i++) {
      int pair = element(pairs, i);
      if (text(member(pair, 0)).equals("ARROW:extension:name")) {
        String name = text(member(pair, 1));
        return name.startsWith("arrow.") && !name.endsWith(".variant");
      }
    }
    return false;
  }

  /** Where a table's member lies, or -1 if it is absent. */
  private int member(int table, int number) {
    int directory = table - bytes.getInt(table);
    int slot = 4 + 2 * number;
    int offset = slot < bytes.getChar(directory) ? bytes.getChar(directory + slot) : 0;
    return offset == 0 ? -1 : table + offset;
  }

  private int follow(int offset) {
    return offset + bytes.getInt(offset);
  }

  /** Of the vector or string that a member points to. */
  private int length(int member) {
    return member < 0 ? 0 : bytes.getInt(follow(member));
  }

  private int element(int vector, int index) {
    return follow(follow(vector) + 4 + 4 * index);
  }

  /** No name that matters here is long, so only the start is taken. */
  private String text(int member) {
    return member < 0
        ? ""
        : new String(bytes.array(), follow(member) + 4, Math.min(length(member), 64), UTF_8);
  }
}

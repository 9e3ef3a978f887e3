package io.deltaberg.translate.values;

import static java.util.Objects.requireNonNull;

import io.deltaberg.delta.protocol.DeltaType;
import io.deltaberg.translate.schema.Column;
import io.deltaberg.translate.schema.SchemaTranslator;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Works out the value that Delta reads for a column from a data file that lacks it. */
public final class ExistenceDefault {
  private final @Nullable ZoneId zone;

  private ExistenceDefault(@Nullable ZoneId zone) {
    this.zone = zone;
  }

  /**
   * The default of a column that has one. A primitive is in Iceberg's internal form. Any other
   * value is a list of its parts: a struct's fields, a list's elements, or a map's keys and values
   * in turn.
   *
   * @param zone for a timestamp that names none, which Delta reads in each session's own zone
   * @return empty if the default is not a constant of the column's type, or needs the absent zone
   */
  public static Optional<Object> of(Column column, @Nullable ZoneId zone) {
    try {
      SqlLiteral literal = SqlLiteral.parse(requireNonNull(column.existenceDefault()));
      return Optional.ofNullable(new ExistenceDefault(zone).value(literal, column));
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException notAValue) {
      return Optional.empty();
    }
  }

  private @Nullable Object value(SqlLiteral literal, Column column) {
    if (literal.kind().equals("NULL")) {
      return null;
    }
    if (column.type() instanceof DeltaType.Primitive primitive) {
      return primitive(literal, primitive.name());
    }
    if (literal.kind().equals("CAST")) {
      return value(literal.arguments().get(0), column);
    }
    List<SqlLiteral> arguments = literal.arguments();
    List<Column> children = column.children();
    List<@Nullable Object> parts = new ArrayList<>();
    if (column.type() instanceof DeltaType.Struct) {
      // Each value follows its name, but Spark matches them to the column's fields by position.
      require(literal.kind().equals("NAMED_STRUCT") && arguments.size() == 2 * children.size());
      for (int i = 0; i < children.size(); i++) {
        parts.add(value(arguments.get(2 * i + 1), children.get(i)));
      }
      return parts;
    }
    boolean map = column.type() instanceof DeltaType.MapOf;
    require(
        literal.kind().equals(map ? "MAP" : "ARRAY") && arguments.size() % children.size() == 0);
    for (int i = 0; i < arguments.size(); i++) {
      parts.add(value(arguments.get(i), children.get(i % children.size())));
      require(!map || i % 2 == 1 || parts.get(i) != null);
    }
    return parts;
  }

  private @Nullable Object primitive(SqlLiteral literal, String deltaType) {
    if (literal.kind().equals("CAST")) {
      SqlLiteral inner = literal.arguments().get(0);
      if (inner.kind().equals("NULL")) {
        return null;
      }
      String castType = deltaName(literal.text());
      Object cast = primitive(inner, castType);
      if (cast == null || type(castType).equals(type(deltaType))) {
        return cast;
      }
      // Spark then widens the number to the column's type.
      require(cast instanceof Number && !castType.matches("date|timestamp.*"));
      Object exact = cast instanceof Float narrow ? (Object) narrow.doubleValue() : cast;
      return primitive(new SqlLiteral("NUMBER", exact.toString(), List.of()), deltaType);
    }
    Type type = type(deltaType);
    if (literal.kind().equals("X")) {
      require(type.equals(Types.BinaryType.get()));
      return ByteBuffer.wrap(HexFormat.of().parseHex(literal.text()));
    }
    boolean time = type.typeId() == Type.TypeID.DATE || type.typeId() == Type.TypeID.TIMESTAMP;
    require(
        !literal.kind().matches("ARRAY|MAP|NAMED_STRUCT")
            && !(time && literal.kind().equals("NUMBER")));
    if (zone == null && type.equals(Types.TimestampType.withZone())) {
      require(!PartitionText.lacksZone(literal.text()));
    }
    return PartitionText.parse(type, literal.text(), zone == null ? ZoneOffset.UTC : zone);
  }

  private static String deltaName(String sqlType) {
    return switch (sqlType) {
      case "TINYINT", "SMALLINT", "INT" -> "integer";
      case "BIGINT" -> "long";
      default -> sqlType.toLowerCase(Locale.ROOT);
    };
  }

  private static Type type(String deltaName) {
    return SchemaTranslator.primitive(deltaName)
        .orElseThrow(() -> new IllegalArgumentException("Not a known type: " + deltaName));
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException("The default does not fit the column's type");
    }
  }
}

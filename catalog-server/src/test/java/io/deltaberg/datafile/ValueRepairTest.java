package io.deltaberg.datafile;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueRepairTest {
  private static PrimitiveType type(String field) {
    return MessageTypeParser.parseMessageType("message m { optional %s; }".formatted(field))
        .getType(0)
        .asPrimitiveType();
  }

  /** Bytes are written in hexadecimal. */
  private static Object value(PrimitiveType type, String text) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INT32 -> Integer.valueOf(text);
      case INT64 -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case INT96, BINARY, FIXED_LEN_BYTE_ARRAY ->
          Binary.fromConstantByteArray(HexFormat.of().parseHex(text));
    };
  }

  @ParameterizedTest(name = "{0} as {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int32 c (UINT_8)                | 200   | short         | int32 c                           | 200
          int32 c (UINT_8)                | 200   | byte          | int32 c                           | -56
          int32 c (UINT_32)               | -1    | integer       | int32 c                           | -1
          int32 c (UINT_32)               | -1    | long          | int64 c                           | 4294967295
          int64 c (UINT_64)               | -1    | long          | int64 c                           | -1
          int64 c (UINT_64)               | -1    | decimal(20,0) | fixed_len_byte_array(9) c (DECIMAL(20,0)) | 00ffffffffffffffff
          int32 c (DATE)                  | 7     | integer       | int32 c                           | 7
          int32 c (TIME_MILLIS)           | 7     | long          | int64 c                           | 7
          int64 c (TIMESTAMP(NANOS,true)) | 1999  | long          | int64 c                           | 1999
          int32 c                         | 7     | date          | int32 c (DATE)                    | 7
          int32 c                         | -7    | double        | double c                          | -7.0
          float c                         | 0.1   | double        | double c                          | 0.10000000149011612
          int32 c                         | 3     | decimal(4,2)  | fixed_len_byte_array(2) c (DECIMAL(4,2)) | 012c
          int32 c (DECIMAL(3,1))          | -1    | decimal(4,2)  | fixed_len_byte_array(2) c (DECIMAL(4,2)) | fff6
          binary c (DECIMAL(4,2))         | 7d    | decimal(4,1)  | fixed_len_byte_array(2) c (DECIMAL(4,1)) | 000d
          int32 c (DATE)                  | -1    | timestamp_ntz | int64 c (TIMESTAMP(MICROS,false)) | -86400000000
          int64 c (TIMESTAMP_MILLIS)      | 2     | timestamp     | int64 c (TIMESTAMP(MICROS,true))  | 2000
          int64 c (TIMESTAMP(NANOS,true)) | -1    | timestamp     | int64 c (TIMESTAMP(MICROS,true))  | -1
          int96 c | e8030000000000008c3d2500      | timestamp     | int64 c (TIMESTAMP(MICROS,true))  | 1
          binary c                        | 61    | string        | binary c (STRING)                 | 61
          binary c (BSON)                 | 61    | binary        | binary c                          | 61
          fixed_len_byte_array(2) c       | 003c  | binary        | binary c                          | 003c
          """)
  void givesDeltasValue(String field, String stored, String deltaType, String type, String read) {
    ValueRepair repair = requireNonNull(ValueRepair.of(type(field), deltaType, null));

    assertThat(repair.type()).isEqualTo(type(type));
    assertThat(repair.convert().apply(value(type(field), stored)))
        .isEqualTo(value(type(type), read));
  }

  @ParameterizedTest(name = "{0} as {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int64 c           | integer
          int64 c           | timestamp
          int64 c           | date
          double c          | float
          double c          | decimal(9,2)
          binary c (STRING) | long
          int32 c           | string
          int32 c           | boolean
          binary c          | variant
          """)
  void hasNoneWhereDeltaFails(String field, String deltaType) {
    assertThat(ValueRepair.of(type(field), deltaType, null)).isNull();
  }

  @Test
  void rejectsAValueThatTheTypeCannotHold() {
    ValueRepair repair = requireNonNull(ValueRepair.of(type("int32 c"), "decimal(4,2)", null));

    assertThatThrownBy(() -> repair.convert().apply(100)).isInstanceOf(ArithmeticException.class);
  }
}

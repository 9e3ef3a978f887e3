package io.deltaberg.translate.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.TreeMap;
import org.apache.iceberg.mapping.NameMappingParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnIdsTest {
  /** Publishes each schema in turn, on top of the one before. */
  private static SchemaHistory publish(String schemas) {
    SchemaHistory last = null;
    for (String fields : schemas.split(" then ")) {
      ColumnIds ids =
          last == null
              ? new ColumnIds(null, List.of())
              : new ColumnIds(
                  NameMappingParser.fromJson(last.ids().toJson()), List.of(last.schema()));
      last =
          new SchemaHistory(
              "t", List.of(Definitions.of(expand(fields))), ids, List.of(), List.of());
    }
    return last;
  }

  /** {@code #7} stands for the column-mapping id 7 and the physical name {@code p7}. */
  private static String expand(String fields) {
    return fields.replaceAll(
        "#(\\d)", "'delta.columnMapping.id':$1,'delta.columnMapping.physicalName':'p$1'");
  }

  /** {@code H1} is the first id of the high range. */
  private static String ids(SchemaHistory history) {
    return new TreeMap<>(history.schema().idToName())
        .entrySet().stream()
            .map(
                id ->
                    id.getValue()
                        + "="
                        + (id.getKey() > ColumnIds.HIGH
                            ? "H" + (id.getKey() - ColumnIds.HIGH)
                            : id.getKey()))
            .collect(joining(" "));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a:long s:{x:long} b:long                | a=1 s=2 s.x=3 b=4            | false
          l:[long] m:<string,long>                | l=1 m=2 l.element=H1 m.key=H2 m.value=H3 | false
          a:long b:long then c:long b:long a:long | a=1 b=2 c=3                  | false
          a:long b:long then a:long then a:long c:long | a=1 c=3                 | false
          a:long then A:long                      | A=1                          | false
          a:integer then a:long                   | a=1                          | false
          a:decimal(5,2) then a:decimal(9,2)      | a=1                          | false
          a:integer b:long then a:string b:long   | b=2 a=3                      | true
          a:long then a:integer                   | a=2                          | true
          a:decimal(5,2) then a:decimal(9,3)      | a=2                          | true
          a:timestamp then a:timestamp_ntz        | a=2                          | true
          a:long then a:{x:long}                  | a=2 a.x=3                    | true
          s:{x:long y:long} then s:{x:date y:long} | s=1 s.y=3 s.x=4             | true
          l:[long] then l:[string]                | l=2 l.element=H2             | true
          a:long(#7) l:[long](#3)                 | l=3 a=7 l.element=H1         | false
          a:long(#7) then b:long(#7)              | b=7                          | false
          a:integer(#7) then a:double(#7)         | a=7                          | false
          a:long then b:long(#1)                  | b=1                          | true
          l:[long](#1,'delta.columnMapping.nested.ids':{'p1.element':5}) | l=1 l.element=5 | false
          l:[long](#1,'parquet.field.nested.ids':{'p1.element':5})       | l=1 l.element=5 | false
          """)
  void numbersColumns(String schemas, String expected, boolean renumbered) {
    SchemaHistory history = publish(schemas);

    assertThat(ids(history)).isEqualTo(expected);
    assertThat(history.ids().isRenumbered()).isEqualTo(renumbered);
  }

  @Test
  void mapsColumnsAndSpellingsThatOnlyFilesHold() {
    ColumnIds ids = publish("id:long").ids();

    ids.meet(List.of("ID"));
    ids.meet(List.of("extra", "inner"));

    assertThat(ids.toJson().replace('"', '\''))
        .isEqualTo(
            "[{'field-id':1,'names':['id','ID']},{'field-id':100000001,'names':['extra'],"
                + "'fields':[{'field-id':100000002,'names':['inner']}]}]");
  }

  @Test
  void aColumnThatFilesAlreadyHeldIsRenumberedWhenTheSchemaGainsIt() {
    ColumnIds ids = publish("id:long").ids();
    ids.meet(List.of("extra"));

    SchemaHistory later =
        new SchemaHistory(
            "t", List.of(Definitions.of("id:long extra:long")), ids, List.of(), List.of());

    assertThat(ids(later)).isEqualTo("id=1 extra=2");
    assertThat(ids.isRenumbered()).isTrue();
  }
}

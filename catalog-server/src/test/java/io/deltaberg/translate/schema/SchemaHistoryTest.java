package io.deltaberg.translate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.UnservableException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaHistoryTest {
  /** Each schema may end in {@code by} and its partition column. */
  private static SchemaHistory history(String schemas) {
    return Definitions.history(
        Stream.of(schemas.split(" then "))
            .map(schema -> schema.split(" by "))
            .map(parts -> Definitions.of(parts[0], Stream.of(parts).skip(1).toArray(String[]::new)))
            .toArray(TableDefinition[]::new));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a:long then a:long b:date then b:date                      | 0
          a:integer then a:long                                      | 0
          a:float then a:double                                      | 0
          a:integer then a:integer then a:string                     | 2
          a:long then a:integer then a:long                          | 1
          a:[long] then a:{x:long}                                   | 1
          a:long p:date by p then a:long p:date                      | 0
          a:long p:date by p then a:long                             | 1
          a:long p:integer by p then a:long p:long by p              | 1
          a:geometry then a:long                                     | 1
          a:long then a:long c:long('EXISTS_DEFAULT':'1')            | 0
          c:long then c:long('EXISTS_DEFAULT':'NULL')                | 0
          c:long then c:long('EXISTS_DEFAULT':'1')                   | 1
          c:long('EXISTS_DEFAULT':'1') then c:long                   | 1
          """)
  void keepsTheDefinitionsThatAgreeWithTheNewest(String schemas, int firstKept) {
    assertThat(history(schemas).firstKept()).isEqualTo(firstKept);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a:long A:long          | both named 'A' if case is ignored
          a.b:long a:{b:long}    | cannot tell the column named 'a.b' from a nested one
          a:long s:{g:geometry}  | the column s.g has the type geometry
          a:void                 | it has no column to serve
          a:long l:[long] by l   | the partition column 'l' is not a plain column
          """)
  void refusesTheNewestDefinition(String schema, String reason) {
    assertThatThrownBy(() -> history(schema))
        .isInstanceOf(UnservableException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          c:long('EXISTS_DEFAULT':'42L')                   | {1=42L}
          c:string('EXISTS_DEFAULT':'`NULL`')              | {1='NULL'}
          c:long('EXISTS_DEFAULT':'null')                  | {}
          c:long('EXISTS_DEFAULT':'CAST(NULL AS BIGINT)')  | {}
          c:long('CURRENT_DEFAULT':'42')                   | {}
          s:{c:long('EXISTS_DEFAULT':'42')}                | {}
          """)
  void findsTheDefaultsThatDeltaReads(String schema, String expected) {
    assertThat(history(schema).existenceDefaults()).hasToString(expected);
  }

  @Test
  void noticesADefaultThatPublishedFilesWereNotCheckedFor() {
    String withDefault = "a:long c:long('EXISTS_DEFAULT':'1')";

    assertThat(history(withDefault).hasDefaultsOf(Definitions.of("a:long"))).isFalse();
    assertThat(history("a:long c:long").hasDefaultsOf(Definitions.of(withDefault))).isFalse();
    assertThat(history(withDefault + " d:date").hasDefaultsOf(Definitions.of(withDefault)))
        .isTrue();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          c:string('__CHAR_VARCHAR_TYPE_STRING':'char(3)')                  | c   | Delta type: char(3)
          c:string('comment':'Code','__CHAR_VARCHAR_TYPE_STRING':'char(3)') | c   | Code (Delta type: char(3))
          c:[string]('__CHAR_VARCHAR_TYPE_STRING':'array<char(3)>')         | c   | Delta type: array<char(3)>
          c:string('__COLLATIONS':{'c':'spark.UTF8_LCASE'})                 | c   | Delta type: string collate UTF8_LCASE
          s:{m:<long,string>('__COLLATIONS':{'m.value':'icu.de'})}          | s.m | Delta type: map<long, string collate de>
          """)
  void namesDeclaredTextTypes(String schema, String column, String doc) {
    SchemaHistory history = history(schema);

    assertThat(history.schema().findField(column).doc()).isEqualTo(doc);
    assertThat(SchemaWarnings.of("t", history))
        .singleElement()
        .asString()
        .startsWith("The column %s is declared as ".formatted(column));
  }

  @Test
  void warnsOfReservedNamesAndNothingElse() {
    SchemaHistory history =
        history("_file:string s:{_pos:long} v:string('__CHAR_VARCHAR_TYPE_STRING':'varchar(3)')");

    assertThat(SchemaWarnings.of("t", history))
        .containsExactly(
            "Iceberg reserves the name of the column _file, so Spark cannot select it. Rename it in"
                + " Delta, or serve the other columns with `tables: {t: {exclude-columns:"
                + " [_file]}}`");
  }
}

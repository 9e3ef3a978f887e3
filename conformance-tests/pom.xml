<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.deltaberg</groupId>
    <artifactId>deltaberg</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>conformance-tests</artifactId>
  <packaging>pom</packaging>

  <!-- One module per client classpath: Spark, the kit and the server cannot share one. -->
  <modules>
    <module>harness</module>
    <module>commands</module>
    <module>clouds</module>
    <module>hive-metastore</module>
    <module>metastores</module>
    <module>http</module>
    <module>kit</module>
    <module>clients</module>
    <module>operations</module>
    <module>spark</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <deltaberg.root>${maven.multiModuleProjectDirectory}</deltaberg.root>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

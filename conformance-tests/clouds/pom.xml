<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.deltaberg</groupId>
    <artifactId>conformance-tests</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>clouds</artifactId>

  <dependencyManagement>
    <dependencies>
      <!-- The storage contract runs the server's own classes, on the versions that it ships. -->
      <dependency>
        <groupId>io.deltaberg</groupId>
        <artifactId>catalog-server</artifactId>
        <version>${project.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.deltaberg</groupId>
      <artifactId>harness</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.deltaberg</groupId>
      <artifactId>catalog-server</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

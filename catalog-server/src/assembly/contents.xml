<?xml version="1.0" encoding="UTF-8"?>
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <files>
    <file>
      <source>${project.basedir}/../bin/deltaberg</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../LICENSE</source>
    </file>
    <file>
      <source>${project.basedir}/../NOTICE</source>
    </file>
    <file>
      <source>${project.basedir}/src/assembly/README.md</source>
    </file>
    <file>
      <source>${project.basedir}/src/assembly/deltaberg.example.yaml</source>
    </file>
    <file>
      <source>${project.build.directory}/${project.build.finalName}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>deltaberg.jar</destName>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <!-- Annotations that only a compiler reads. -->
        <exclude>com.google.auto.value:auto-value-annotations</exclude>
        <exclude>com.google.code.findbugs:jsr305</exclude>
        <exclude>com.google.errorprone:error_prone_annotations</exclude>
        <exclude>com.google.j2objc:j2objc-annotations</exclude>
        <exclude>javax.annotation:javax.annotation-api</exclude>
        <!-- Jars with no code in them. -->
        <exclude>com.google.guava:listenablefuture</exclude>
        <exclude>io.grpc:grpc-context</exclude>
        <!-- Features of libraries that no class of the server leads to. -->
        <exclude>com.fasterxml.jackson.datatype:jackson-datatype-jdk8</exclude>
        <exclude>com.google.oauth-client:google-oauth-client</exclude>
        <exclude>io.micrometer:micrometer-observation</exclude>
        <exclude>io.prometheus:prometheus-metrics-exposition-formats</exclude>
        <exclude>software.amazon.awssdk:http-auth-aws-eventstream</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</component>

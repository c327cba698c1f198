<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>rowshunt</groupId>
    <artifactId>rowshunt-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>rowshunt-flink</artifactId>

  <properties>
    <!-- The jar is compiled against the oldest Flink that it runs on. -->
    <flink.version>1.20.5</flink.version>
    <test.options>--add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED</test.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>rowshunt</groupId>
      <artifactId>rowshunt</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>rowshunt</groupId>
    <artifactId>rowshunt-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>rowshunt</artifactId>

  <properties>
    <test.options>-Xcheck:jni -Xms64m -Xmx64m -XX:+AlwaysPreTouch</test.options>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${cargo.target}/${cargo.folder}</directory>
        <includes>
          <include>librowshunt_java.so</include>
          <include>librowshunt_java.dylib</include>
          <include>rowshunt_java.dll</include>
        </includes>
        <targetPath>rowshunt/native/${os.arch}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>cargo</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cargo</executable>
              <arguments>
                <argument>build</argument>
                <argument>--locked</argument>
                <argument>--package=rowshunt-java</argument>
                <argument>--profile=${cargo.profile}</argument>
                <argument>--target-dir=${cargo.target}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

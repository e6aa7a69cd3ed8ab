<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hotlens</groupId>
  <artifactId>hotlens-jmh</artifactId>
  <version>0.1.0</version>
  <name>hotlens JMH plugin</name>
  <licenses>
    <license><name>Apache-2.0</name></license>
  </licenses>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <build.folder>target</build.folder>
  </properties>

  <dependencies>
    <!-- The oldest supported release. It is GPL, so the benchmark brings it and this jar does not. -->
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>1.26</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${build.folder}</directory>
    <finalName>hotlens-jmh</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <failOnWarning>true</failOnWarning>
          <compilerArgs><arg>-Xlint:all,-options</arg></compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

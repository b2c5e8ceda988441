<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sharedcapture</groupId>
    <artifactId>shared-capture</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>capture-source</artifactId>
  <description>Consumers of the log: pages, runners, sinks and checkpoints.</description>

  <properties>
    <module.name>io.sharedcapture.source</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.sharedcapture</groupId>
      <artifactId>capture-store</artifactId>
    </dependency>
    <!-- For PostgresTableSink. An application that uses it brings the driver. -->
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <optional>true</optional>
    </dependency>
  <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <!-- The version that Debezium brings. -->
      <version>2.21.2</version>
    </dependency>
  </dependencies>
</project>

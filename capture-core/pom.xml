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

  <artifactId>capture-core</artifactId>
  <description>The binlog reader, boundaries, initial load and ownership.</description>

  <properties>
    <module.name>io.sharedcapture.core</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.sharedcapture</groupId>
      <artifactId>capture-source</artifactId>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-embedded</artifactId>
      <!-- Kafka Connect's server and broker client, which the engine never loads. -->
      <exclusions>
        <exclusion><groupId>io.debezium</groupId><artifactId>debezium-storage-kafka</artifactId></exclusion>
        <exclusion><groupId>org.apache.kafka</groupId><artifactId>connect-file</artifactId></exclusion>
        <exclusion><groupId>org.apache.kafka</groupId><artifactId>connect-transforms</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.jetty</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.jetty.ee10</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish.jersey.containers</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish.jersey.inject</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.jakarta.rs</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.module</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>jakarta.ws.rs</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>javax.xml.bind</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>javax.activation</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.swagger.core.v3</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.github.classgraph</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.bitbucket.b_c</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.xerial.snappy</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>at.yawk.lz4</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.lz4</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.datadoghq</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mysql</artifactId>
      <!-- Parts that are never loaded, and two libraries that capture-store brings. -->
      <exclusions>
        <exclusion><groupId>io.debezium</groupId><artifactId>debezium-ddl-parser</artifactId></exclusion>
        <exclusion><groupId>io.debezium</groupId><artifactId>debezium-storage-file</artifactId></exclusion>
        <exclusion><groupId>io.debezium</groupId><artifactId>debezium-storage-kafka</artifactId></exclusion>
        <exclusion><groupId>io.debezium</groupId><artifactId>debezium-connect-plugins</artifactId></exclusion>
        <exclusion><groupId>com.mysql</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.github.luben</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>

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

  <artifactId>examples</artifactId>
  <description>Examples and the demo. Not published.</description>

  <properties>
    <module.name>io.sharedcapture.examples</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.sharedcapture</groupId>
      <artifactId>capture-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Builds projects outside this build, as a user would. OutsideProjectsIT then runs them. -->
    <profile>
      <id>full</id>
      <dependencies>
        <!-- So that it is installed for them. -->
        <dependency>
          <groupId>io.sharedcapture</groupId>
          <artifactId>capture-spring-boot-starter</artifactId>
          <version>${project.version}</version>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.10.1</version>
            <configuration>
              <projectsDirectory>${project.basedir}/outside</projectsDirectory>
              <cloneProjectsTo>${project.build.directory}/outside</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <settingsFile>outside/settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <cloneAllFiles>true</cloneAllFiles>
              <mavenOpts>-XX:TieredStopAtLevel=1</mavenOpts>
              <streamLogsOnFailures>true</streamLogsOnFailures>
              <goals>
                <goal>verify</goal>
                <goal>org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies</goal>
              </goals>
              <properties>
                <examples>${project.basedir}</examples>
                <includeScope>runtime</includeScope>
                <lint>true</lint>
                <!-- This module's own tests run every case. -->
                <sharedcapture.matrix.cases>R08,R13</sharedcapture.matrix.cases>
              </properties>
            </configuration>
            <executions>
              <execution>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <configuration>
              <java>
                <includes>
                  <include>src/**/*.java</include>
                  <include>outside/*/src/**/*.java</include>
                </includes>
              </java>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

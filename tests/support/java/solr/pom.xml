<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>querygram</groupId>
  <artifactId>solr</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.solr</groupId>
      <artifactId>solr-test-framework</artifactId>
      <!-- Maven refuses the POM of solr-core 10.0.0, which lacks versions for Jackson. -->
      <version>9.10.1</version>
    </dependency>
  </dependencies>
</project>

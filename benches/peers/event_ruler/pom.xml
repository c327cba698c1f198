<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the library that EventRuler.java is run with. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>rowshunt</groupId>
  <artifactId>event-ruler-peer</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>software.amazon.event.ruler</groupId>
      <artifactId>event-ruler</artifactId>
      <version>2.1.0</version>
    </dependency>
  </dependencies>
</project>

export const javaTest = (name, body) =>
  `import static org.junit.Assert.assertEquals;\n\npublic class ${name}Test {\n  @org.junit.Test\n  public void counts() {\n    ${body};\n  }\n}\n`;

export const MAVEN_FILES = {
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>m</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
  '.gitignore': 'target\n',
  'src/test/java/OldTest.java': javaTest('Old', 'assertEquals(2, "ab".length())'),
};

const JACOCO = `<build><plugins><plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.13</version>
<executions><execution><goals><goal>prepare-agent</goal></goals></execution>
<execution><id>report</id><phase>test</phase><goals><goal>report</goal></goals></execution></executions></plugin></plugins></build></project>`;

export const MAVEN_FILES_WITH_JACOCO = {
  ...MAVEN_FILES,
  'pom.xml': MAVEN_FILES['pom.xml'].replace('</project>', JACOCO),
};

/** A JVM that lives for seconds starts sooner without its optimising compiler. */
export const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

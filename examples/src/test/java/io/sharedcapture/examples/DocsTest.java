package io.sharedcapture.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
  private static final Pattern JAVA_BLOCK = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

  @ParameterizedTest(name = "every Java example in {0} is code that this module compiles")
  @ValueSource(
      strings = {
        "README.md",
        "docs/guide.md",
        "docs/json.md",
        "docs/table-sink.md",
        "docs/postgresql.md"
      })
  void everyJavaExampleIsCodeThatThisModuleCompiles(String page) throws IOException {
    StringBuilder sources = new StringBuilder();
    try (Stream<Path> own = Files.walk(Path.of("src"));
        Stream<Path> outside = Files.walk(Path.of("outside"))) {
      for (Path file :
          Stream.concat(own, outside).filter(path -> path.toString().endsWith(".java")).toList()) {
        sources.append(withoutSpace(Files.readString(file)));
      }
    }
    List<String> examples =
        JAVA_BLOCK
            .matcher(Files.readString(Path.of("..", page)))
            .results()
            .map(block -> block.group(1))
            .toList();

    assertThat(examples)
        .isNotEmpty()
        .filteredOn(example -> sources.indexOf(withoutSpace(example)) < 0)
        .isEmpty();
  }

  private static String withoutSpace(String code) {
    return code.replaceAll("\\s", "");
  }
}

package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Programs;
import java.util.List;
import java.util.stream.Stream;

/**
 * A MySQL server program that runs on this machine.
 *
 * @param launcher the program, after its loader or emulator if it needs one
 * @param paths options that tell it where its own files are
 * @param banner what it prints for {@code --version}
 */
record Mysqld(List<String> launcher, List<String> paths, String banner) {

  /** Runs the program once, and throws unless it is a supported MySQL. */
  static Mysqld probe(List<String> launcher, List<String> paths) {
    String banner = Programs.output(join(launcher, List.of("--no-defaults", "--version")));
    Version.parse(banner);
    return new Mysqld(launcher, paths, banner);
  }

  Mysqld require(String series) {
    Version.parse(banner).require(series);
    return this;
  }

  /** A command that reads no option file. Of two options with one name, the later one counts. */
  ProcessBuilder command(List<String> options) {
    List<String> always =
        List.of(
            "--no-defaults",
            "--user=root", // needed as root, ignored for everyone else
            "--secure-file-priv=NULL",
            "--innodb-use-native-aio=0"); // a few servers use up the kernel's AIO contexts
    return new ProcessBuilder(join(join(launcher, always), join(paths, options)));
  }

  static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}

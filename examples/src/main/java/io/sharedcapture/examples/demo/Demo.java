package io.sharedcapture.examples.demo;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.util.List;

/** Starts two servers, plays the story, and exits with 0 only if source and target agree. */
public final class Demo {
  private Demo() {}

  /** Runs the demo, which takes no arguments. */
  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      System.out.println(
          "Usage: ./run demo\nCaptures seven busy tables on two throwaway MySQL servers, and exits"
              + " with 0 only if the copies agree.");
      System.exit(List.of("-h", "--help").contains(arguments[0]) ? 0 : 2);
    }
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
    try {
      System.exit(run(new Narrator(System.out)) ? 0 : 1);
    } catch (CaptureException | IllegalStateException | AssertionError e) {
      System.err.println("The demo failed: " + e.getMessage());
      System.exit(1);
    }
  }

  private static boolean run(Narrator narrator) {
    narrator.say("Starting two throwaway MySQL servers. The first run may have to fetch MySQL.");
    try (MySqlServer source = MySqlServer.start();
        MySqlServer state = MySqlServer.start();
        Story story = new Story(new ServerPair(source, state), narrator)) {
      narrator.say(
          "MySQL %s: the source on port %d, the store and the target on port %d.",
          source.value("SELECT @@version"), source.port(), state.port());
      story.play();
      return story.copiesAgree();
    }
  }
}

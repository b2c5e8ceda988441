package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The list of commands, and the way from arguments to an exit status. */
@Command(
    description = "Captures a MySQL server's changes into a durable log, and operates that log.",
    synopsisSubcommandLabel = "COMMAND",
    exitCodeListHeading = "%nExit status:%n")
final class Commands {
  private static final String LAUNCHER = "sharedcapture.launcher";
  private static final int HELP_WIDTH = 100;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = Integer.MAX_VALUE,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  static int run(Console console, String... arguments) {
    ExitCode status = execute(console, withHelpAsAnOption(arguments));
    if (console.out().checkError()) {
      status = ExitCode.OUTPUT_LOST;
      console.note(status.meaning());
    }
    return status.number();
  }

  /** Turns {@code help mirror} into {@code --help mirror}. */
  private static String[] withHelpAsAnOption(String[] arguments) {
    String[] changed = arguments.clone();
    if (changed.length > 0 && changed[0].equals("help")) {
      changed[0] = "--help";
    }
    return changed;
  }

  private static ExitCode execute(Console console, String[] arguments) {
    try {
      ParseResult parsed = commandLine().parseArgs(arguments);
      if (parsed.isVersionHelpRequested()) {
        String built = Commands.class.getPackage().getImplementationVersion();
        console.say("Shared Capture " + Objects.requireNonNullElse(built, "(not from a jar)"));
        return ExitCode.OK;
      }
      List<CommandLine> path = parsed.asCommandLineList();
      CommandLine chosen = path.get(path.size() - 1);
      boolean asked = path.stream().anyMatch(CommandLine::isUsageHelpRequested);
      Object command = chosen.getCommand();
      if (!asked && command instanceof Action action) {
        return action.run(console);
      }
      String usage = chosen.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing();
      if (asked) {
        console.say(usage);
        return ExitCode.OK;
      }
      console.note(usage);
      return ExitCode.USAGE;
    } catch (ParameterException e) {
      console.note(UsageErrors.describe(e, List.of(arguments)));
      return ExitCode.USAGE;
    } catch (CaptureException e) {
      if (e.reason() == Reason.INTERNAL) {
        console.bug(e);
      } else {
        console.note(Wording.of(e.problem()));
      }
      return ExitCode.of(e.reason());
    } catch (RuntimeException e) {
      console.bug(e);
      return ExitCode.BUG;
    }
  }

  private static CommandLine commandLine() {
    CommandLine root = new CommandLine(new Commands());
    root.setCommandName(System.getProperty(LAUNCHER, "java -jar shared-capture.jar"));
    List.of(
            new MirrorCommand(),
            new CaptureCommand(),
            new CompareCommand(),
            new VerifyCommand(),
            new CheckCommand(),
            new StatusCommand(),
            new TailCommand(),
            new SubscriptionCommands.Subscribe(),
            new SubscriptionCommands.Unsubscribe(),
            new SubscriptionCommands.Reload(),
            new SubscriptionCommands.Drop(),
            new ConsumerCommands.Resume(),
            new ConsumerCommands.Rewind(),
            new ConsumerCommands.Skip(),
            new AcceptGapCommand(),
            new CaptureCommands.Captures(),
            new CaptureCommands.Remove())
        .forEach(root::addSubcommand);
    for (CommandLine command : root.getSubcommands().values()) {
      command.getCommandSpec().usageMessage().sortOptions(false).abbreviateSynopsis(true);
    }
    Map<String, String> statuses = new LinkedHashMap<>();
    for (ExitCode code : ExitCode.values()) {
      statuses.put(String.valueOf(code.number()), code.meaning());
    }
    root.getCommandSpec().usageMessage().exitCodeList(statuses).footer(footer());
    return root.registerConverter(String.class, Passwords::refuseUrl)
        .registerConverter(Path.class, text -> Path.of(Passwords.refuseUrl(text)))
        .registerConverter(TableName.class, text -> TableName.parse(Passwords.refuseUrl(text)))
        .registerConverter(ServerUrl.class, ServerUrl::new)
        .registerConverter(long.class, Amounts::count)
        .registerConverter(Long.class, Amounts::count)
        .registerConverter(int.class, text -> Math.toIntExact(Amounts.count(text)))
        .registerConverter(Duration.class, Times::duration)
        .registerConverter(Instant.class, Times::instant)
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false)
        .setUsageHelpLongOptionsMaxWidth(30)
        .setUsageHelpWidth(HELP_WIDTH);
  }

  private static String footer() {
    String more = "%nEach command has its own --help.";
    return System.getProperty(LAUNCHER) == null
        ? more
        : more + " In a checkout, ./run also has demo, bench and soak.";
  }
}

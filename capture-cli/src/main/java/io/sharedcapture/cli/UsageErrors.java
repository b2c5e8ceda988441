package io.sharedcapture.cli;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Says what is wrong with arguments. Unlike picocli it quotes none, as any may be a password. */
final class UsageErrors {
  private static final Pattern LONG_OPTION = Pattern.compile("(?s)(--[a-z][a-z-]*)(=.*)?");

  private UsageErrors() {}

  static CaptureException invalid(String detail, String remedy) {
    return new CaptureException(Reason.INVALID_ARGUMENT, detail, remedy);
  }

  static String describe(ParameterException error, List<String> arguments) {
    return detail(error, arguments)
        + "\nSee "
        + error.getCommandLine().getCommandSpec().qualifiedName()
        + " --help.";
  }

  private static String detail(ParameterException error, List<String> arguments) {
    if (error instanceof UnmatchedArgumentException unmatched) {
      return unmatched(unmatched, arguments);
    } else if (error instanceof MissingParameterException missing) {
      return missing.getMissing().stream()
          .map(UsageErrors::label)
          .collect(joining(", ", "Missing: ", "."));
    } else if (error instanceof OverwrittenOptionException repeated) {
      return label(repeated.getOverwritten()) + " is given more than once.";
    } else if (error.getArgSpec() == null) {
      return "The arguments cannot be understood.";
    }
    String why =
        error.getCause() instanceof CaptureException refusal
            ? " " + refusal.problem().detail() + " " + refusal.problem().remedy()
            : "";
    return "The value of " + label(error.getArgSpec()) + " is not valid." + why;
  }

  private static String unmatched(UnmatchedArgumentException error, List<String> arguments) {
    String first = error.getUnmatched().stream().findFirst().orElse("");
    Matcher option = LONG_OPTION.matcher(first);
    String what;
    if (option.matches()) {
      what = "There is no option " + option.group(1) + ".";
    } else if (error.getCommandLine().getParent() == null) {
      what = "There is no such command.";
    } else {
      int place = arguments.lastIndexOf(first) + 1;
      what = (place == 0 ? "An argument" : "Argument " + place) + " is not expected.";
    }
    return error.getSuggestions().stream()
        .findFirst()
        .map(suggestion -> what + " Did you mean " + suggestion + "?")
        .orElse(what);
  }

  private static String label(ArgSpec argument) {
    if (argument instanceof OptionSpec option) {
      return option.names()[0] + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
    }
    return argument.paramLabel();
  }
}

package io.deltaberg.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.cli.report.Text;
import io.deltaberg.network.Outbound;
import io.deltaberg.server.CannotRunException;
import io.deltaberg.storage.StorageException;
import java.io.PrintWriter;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code deltaberg} command. */
@Command(
    name = "deltaberg",
    description = "Serves Delta Lake tables, in place, through an Iceberg REST catalog.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    subcommands = {
      DemoCommand.class,
      ServeCommand.class,
      CheckCommand.class,
      InspectCommand.class,
      VerifyCommand.class,
      SyncCommand.class,
      PurgeCommand.class,
      PrepareCommand.class
    })
public final class Main {
  /** The command ran, and found something wrong with a table or with access to it. */
  static final int FAULT_FOUND = 1;

  /** The command could not run: bad arguments or settings, a missing folder, a busy port. */
  static final int CANNOT_RUN = 2;

  private Main() {}

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Log details, and the stack traces of errors.")
  void verbose(boolean verbose) {
    if (verbose) {
      Logging.beVerbose();
    }
  }

  public static void main(String[] arguments) {
    Outbound.configure(
        System.getenv(), warning -> LoggerFactory.getLogger(Main.class).warn(warning));
    System.exit(
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Main::badArguments)
        .setExecutionExceptionHandler(Main::failed)
        .execute(arguments);
  }

  private static int badArguments(ParameterException e, String[] arguments) {
    CommandLine command = e.getCommandLine();
    if (arguments.length == 0) {
      command.usage(command.getErr());
    } else {
      String help = "see '%s --help'".formatted(command.getCommandSpec().qualifiedName());
      complain(command, e.getMessage() + "; " + help);
      UnmatchedArgumentException.printSuggestions(e, command.getErr());
    }
    return CANNOT_RUN;
  }

  private static int failed(Exception e, CommandLine command, ParseResult parsed) {
    boolean expected =
        e instanceof IllegalArgumentException
            || e instanceof CannotRunException
            || e instanceof StorageException;
    LoggerFactory.getLogger(Main.class).debug("The command failed", e);
    complain(command, expected ? String.valueOf(e.getMessage()) : e + "; --verbose shows more");
    return CANNOT_RUN;
  }

  private static void complain(CommandLine command, String problem) {
    command.getErr().println("deltaberg: " + Text.oneLine(problem));
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"deltaberg " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}

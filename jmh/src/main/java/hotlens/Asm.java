package hotlens;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Shows the hot assembly of a benchmark: {@code -prof hotlens.Asm}, with perfasm's options.
 * In JMH's own JVM it puts hotlens in front of each fork; in the fork it marks the iterations.
 */
@SuppressWarnings("rawtypes") // JMH's interfaces return raw results.
public final class Asm implements ExternalProfiler, InternalProfiler {
    private static final boolean IS_FORK = System.getenv("HOTLENS_FORK") != null;
    /** Set by {@code hotlens bench}, which checks the options and prints the report itself. */
    private static final String MAILBOX = System.getenv("HOTLENS_MAILBOX");
    /** What has been done once, since JMH constructs a profiler many times. */
    private static final Set<String> DONE = ConcurrentHashMap.newKeySet();

    private final String options;
    private int forksStarted;

    /** For {@link java.util.ServiceLoader}, which only asks for the class. */
    public Asm() {
        options = "";
    }

    /**
     * Checks the options and this machine.
     *
     * @param options as in {@code events=cpu-clock;top=5}
     * @throws ProfilerException with the cause and the cure, or with the help text
     */
    public Asm(String options) throws ProfilerException {
        this.options = options;
        if (!IS_FORK && MAILBOX == null && !DONE.contains("check " + options)) {
            Program.run("jmh-check", optionsWord());
            DONE.add("check " + options);
        }
    }

    private String optionsWord() {
        return Handover.word("options", options);
    }

    @Override
    public String getDescription() {
        return "hotlens's hot assembly, with no perf and no hsdis";
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        List<String> command = Program.command("jmh-fork", optionsWord());
        command.addAll(Handover.describe(benchmark, forksStarted + 1));
        command.add("--");
        return command;
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        return Collections.emptyList();
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {
        forksStarted++;
        if (MAILBOX == null && DONE.add("start " + options)) {
            try {
                System.err.print(Program.run("jmh-start", optionsWord()));
            } catch (ProfilerException e) {
                DONE.remove("start " + options);
                throw new IllegalStateException(e.getMessage(), e);
            }
        }
    }

    @Override
    public Collection<? extends Result> afterTrial(BenchmarkResult result, long pid, File out,
                                                   File err) {
        BenchmarkParams benchmark = result.getParams();
        if (MAILBOX != null || forksStarted < benchmark.getWarmupForks() + benchmark.getForks()) {
            return Collections.emptyList();
        }
        String report;
        try {
            report = Program.run("jmh-report", optionsWord(),
                                 Handover.word("forks", benchmark.getForks()));
        } catch (ProfilerException e) {
            report = e.getMessage();
        }
        return Collections.singleton(new TextResult(report, "asm"));
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (benchmark.getForks() == 0) {
            refuseUnforked(benchmark.getBenchmark());
        } else if (IS_FORK) {
            Markers.start(iteration.getType() == IterationType.WARMUP);
        }
    }

    @Override
    public Collection<? extends Result> afterIteration(BenchmarkParams benchmark,
                                                       IterationParams iteration,
                                                       IterationResult result) {
        if (IS_FORK && benchmark.getForks() > 0) {
            Markers.end(benchmark, result);
        }
        return Collections.emptyList();
    }

    private static void refuseUnforked(String benchmark) {
        if (!DONE.add("refuse " + benchmark)) {
            return;
        }
        String complaint = benchmark + " was not profiled: with no forks it runs inside JMH's own "
            + "JVM, and hotlens watches forks from their start. Use -f 1.\n";
        if (MAILBOX == null) {
            System.err.print("hotlens: " + complaint);
            return;
        }
        try (OutputStream mailbox = new FileOutputStream(MAILBOX, true)) {
            mailbox.write(complaint.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            System.err.print("hotlens: " + complaint);
        }
    }
}

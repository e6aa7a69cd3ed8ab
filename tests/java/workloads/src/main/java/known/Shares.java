package known;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** 60, 30 and 10 % in three methods that are not inlined, and one more that only warm-up runs. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
public class Shares {
    private long value = 1;
    private int tenth;
    private boolean isWarmup;

    @Setup(Level.Iteration)
    public void notice(IterationParams iteration) {
        isWarmup = iteration.getType() == IterationType.WARMUP;
    }

    static long spin(long x, int rounds) {
        for (int i = 0; i < rounds; i++) {
            x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL + 1;
        }
        return x;
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    long sixty(long x) {
        return spin(x, 6 * tenth);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    long thirty(long x) {
        return spin(x, 3 * tenth);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    long ten(long x) {
        return spin(x, tenth);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    long onlyInWarmup(long x) {
        return isWarmup ? spinInWarmup(x) : x;
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    long spinInWarmup(long x) {
        return spin(x, 3 * tenth);
    }

    @Benchmark
    public long run() {
        // Of random length, or a fixed sampling period could fall in step with it.
        tenth = 1000 + (int) (value >>> 53);
        value = onlyInWarmup(ten(thirty(sixty(value))));
        return value;
    }
}

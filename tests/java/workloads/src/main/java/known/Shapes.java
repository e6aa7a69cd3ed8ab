package known;

import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** The ways in which JMH can arrange a benchmark. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
public class Shapes {
    private static final int ROUNDS = 5000;
    private long value = 1;
    private int divisor = 1021;
    private final float[] floats = new float[1000];

    @Benchmark
    public long plain() {
        value = Shares.spin(value, ROUNDS);
        return value;
    }

    @Benchmark
    @OperationsPerInvocation(10)
    public long tenAtOnce() {
        return plain();
    }

    @Benchmark
    @Group("pair")
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public long left() {
        return plain();
    }

    @Benchmark
    @Group("pair")
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public long right() {
        return plain();
    }

    @Benchmark
    public long divides() {
        value = Long.MAX_VALUE / (value | 1) + divisor;
        return value;
    }

    @Benchmark
    public float[] vectorizes() {
        for (int i = 0; i < floats.length; i++) {
            floats[i] = floats[i] * 0.5f + 1;
        }
        return floats;
    }

    @Benchmark
    public void sleeps() throws InterruptedException {
        Thread.sleep(1);
    }

    @State(Scope.Thread)
    public static class Getters {
        private final IntSupplier[] all = {new Getter(), new Getter() { }, new One(), new Two()};
    }

    static class Getter implements IntSupplier {
        private int field;

        @Override
        public int getAsInt() {
            return field;
        }
    }

    static class One implements IntSupplier {
        @Override
        public int getAsInt() {
            return 1;
        }
    }

    static class Two implements IntSupplier {
        @Override
        public int getAsInt() {
            return 2;
        }
    }

    @Benchmark
    public int megamorphic(Getters getters) {
        int sum = 0;
        for (IntSupplier getter : getters.all) {
            sum += getter.getAsInt();
        }
        return sum;
    }

    @State(Scope.Thread)
    public static class Texts {
        @Param({"a/b", "größe \u001b[31m; 'x' 😀"})
        public String text;
    }

    @Benchmark
    public long withText(Texts texts) {
        return plain() + texts.text.length();
    }

    @State(Scope.Thread)
    public static class SlowSetUp {
        @Setup(Level.Iteration)
        public void prepare() throws InterruptedException {
            Thread.sleep(300);
        }
    }

    @Benchmark
    public long afterSlowSetUp(SlowSetUp unused) {
        return plain();
    }

    /** Takes a path in its second measured iteration that the JIT has never seen taken. */
    @State(Scope.Thread)
    public static class Surprise {
        private int measured;

        @Setup(Level.Iteration)
        public void count(IterationParams iteration) {
            measured += iteration.getType() == IterationType.MEASUREMENT ? 1 : 0;
        }

        @CompilerControl(CompilerControl.Mode.DONT_INLINE)
        long work(long x) {
            return measured < 2 ? Shares.spin(x, 200) : Shares.spin(~x, 201);
        }
    }

    @Benchmark
    public long deoptimizes(Surprise surprise) {
        value = surprise.work(value);
        return value;
    }
}

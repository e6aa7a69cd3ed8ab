package known;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/**
 * Each benchmark feeds a `part` into `rest` and back, so their times add up. Profiled once with the
 * parts inlined and once with that forbidden, it shows how far inlined shares can be trusted.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
public class Inlined {
    private static final int SIZE = 1 << 12;
    private final Integer[] keys = new Integer[SIZE];
    private final String[] words = new String[SIZE];
    private final int[] numbers = new Random(1).ints(SIZE, 0, SIZE).toArray();
    private final int[] sorted = new Random(2).ints(SIZE).sorted().toArray();
    private final TreeMap<Integer, Integer> tree = new TreeMap<>();
    private final Map<String, Integer> table = new HashMap<>();
    private long value = 1;

    @Setup
    public void fill() {
        for (int i = 0; i < SIZE; i++) {
            keys[i] = sorted[i];
            words[i] = "word" + i;
            tree.put(keys[i], numbers[i]);
            table.put("word" + i, numbers[i]);
        }
    }

    private static long mix(long x) {
        x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL + 1;
        x = (x ^ x >>> 31) * 0x2545f4914f6cdd1dL + 3;
        return (x ^ x >>> 27) * 0x14057b7ef767814fL + 5;
    }

    private long rest(long x) {
        value = mix(mix(mix(mix(x))));
        return value;
    }

    private static int index(long x) {
        return (int) (x >>> 52);
    }

    private long partArithmetic(long x) {
        return mix(mix(mix(mix(mix(mix(x))))));
    }

    private long partLoop(long x) {
        return Shares.spin(x, SIZE / 128 + numbers.length / SIZE);
    }

    private long partDivision(long x) {
        return x + (x | 1) / numbers.length / (sorted.length - 3) % (keys.length - 5)
            / words.length;
    }

    private long partLoads(long x) {
        int at = index(x);
        for (int i = 0; i < 24; i++) {
            at = numbers[at];
        }
        return x + at;
    }

    private long partTree(long x) {
        return x + tree.get(keys[index(x)]);
    }

    private long partTable(long x) {
        return x + table.get(words[index(x)]);
    }

    private long partSearch(long x) {
        return x + Arrays.binarySearch(sorted, (int) x);
    }

    @Benchmark
    public long arithmetic() {
        return rest(partArithmetic(value));
    }

    @Benchmark
    public long loop() {
        return rest(partLoop(value));
    }

    @Benchmark
    public long division() {
        return rest(partDivision(value));
    }

    @Benchmark
    public long loads() {
        return rest(partLoads(value));
    }

    @Benchmark
    public long tree() {
        return rest(partTree(value));
    }

    @Benchmark
    public long table() {
        return rest(partTable(value));
    }

    @Benchmark
    public long search() {
        return rest(partSearch(value));
    }
}

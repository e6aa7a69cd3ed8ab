package example;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Follows a chain through a hash table. Is the time in the memory, or somewhere else? */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Thread)
public class Buckets {
    private final int[] table = new Random(1).ints(1021, 0, Integer.MAX_VALUE).toArray();
    private int key;

    private int bucketOf(int hash) {
        return hash % table.length;
    }

    @Benchmark
    public int follow() {
        key = table[bucketOf(key)];
        return key;
    }
}

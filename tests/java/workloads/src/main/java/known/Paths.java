package known;

import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Reaches one method by paths that take known shares of the CPU seconds that it is given. */
public final class Paths {
    // Few and long, so that neither overshoot nor a late sample counts for much.
    private static final int TURNS = 4;
    private static volatile long sink;
    private static double second;

    static void leaf(double share) {
        long end = cpuNs() + (long) (share * second * 1e9);
        while (cpuNs() < end) {
            sink = Shares.spin(sink, 200_000);
        }
    }

    static long cpuNs() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static void direct() {
        leaf(0.5 / TURNS);
    }

    static void recurse(int depth) {
        if (depth > 1) {
            recurse(depth - 1);
        } else {
            leaf(0.3 / TURNS);
        }
    }

    static native void throughC();

    static void calledFromC() {
        leaf(0.2 / TURNS);
    }

    static void onVirtualThread() {
        for (int i = 0; i < 300; i++) {
            Thread.yield();
            sink = Shares.spin(sink, 1_000_000);
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            ((ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null)).submit(Paths::onVirtualThread).get();
            return;
        }
        System.load(arguments[0]);
        second = Double.parseDouble(arguments[1]);
        for (int turn = 0; turn < TURNS; turn++) {
            direct();
            recurse(200);
            throughC();
        }
    }
}

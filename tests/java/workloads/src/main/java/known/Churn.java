package known;

import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/**
 * Thread N runs only class TenantN, which is then unloaded, so that the next class's code takes
 * over its addresses. A sample of thread N in another tenant is charged wrongly.
 */
public final class Churn extends ClassLoader {
    private static volatile long sink;

    public static final class Tenant000 implements LongUnaryOperator {
        @Override
        public long applyAsLong(long x) {
            for (int i = 0; i < 200; i++) {
                x = (x ^ x >>> 29) * 0x5851f42d4c957f2dL + 1;
            }
            return x;
        }
    }

    private LongUnaryOperator load(String name) throws Exception {
        try (InputStream in = Churn.class.getResourceAsStream("Churn$Tenant000.class")) {
            byte[] bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)
                .replace("Tenant000", name).getBytes(StandardCharsets.ISO_8859_1);
            return (LongUnaryOperator) defineClass(null, bytes, 0, bytes.length)
                .getConstructor().newInstance();
        }
    }

    private static void host(String name) throws Exception {
        LongUnaryOperator tenant = new Churn().load(name);
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 200_000; i++) {
                sink = tenant.applyAsLong(sink);
            }
        }, name);
        thread.start();
        thread.join();
    }

    public static void main(String[] arguments) throws Exception {
        for (int tenant = 1; tenant <= Integer.parseInt(arguments[0]); tenant++) {
            host(String.format("Tenant%03d", tenant));
            System.gc();
        }
        System.out.println(sink);
    }
}

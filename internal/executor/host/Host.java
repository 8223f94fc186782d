import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Speaks routerctl's executor protocol for a CustomRoutingExecutor or a QualitySignal. */
public final class Host {
    private final Flink flink;
    private final Class<?> userClass;
    private final Map<String, Object> args;
    private Object strategy;
    private Object executor;

    /** Marks what the user's code threw, as against a fault of the host or the classpath. */
    private static final class Thrown extends Exception {
        private static final long serialVersionUID = 1L;

        Thrown(Throwable cause) {
            super(cause);
        }
    }

    private interface UserCode {
        Object run() throws ReflectiveOperationException;
    }

    public static void main(String[] unused) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);

        Host host = null;
        for (String line; (line = in.readLine()) != null; ) {
            Map<String, Object> request = Json.object(Json.parse(line));
            Map<String, Object> reply = new LinkedHashMap<>();
            reply.put("id", request.get("id"));
            try {
                if ("start".equals(request.get("type"))) {
                    reply.put("protocol", 1);
                    host = new Host(request);
                } else if ("route".equals(request.get("type"))) {
                    reply.put("decision", host.route(Json.object(request.get("context"))));
                } else {
                    reply.put("verdict", host.evaluate(Json.object(request.get("context"))));
                }
            } catch (Thrown thrown) {
                reply.put("error", describe(thrown.getCause()));
            } catch (Exception | Error fault) {
                reply.put("unknown", fault instanceof InvocationTargetException ? describe(fault.getCause()) + origin(fault.getCause()) : describe(fault));
            }
            // The first line end closes whatever the user's code wrote to the descriptor itself.
            out.write(("\n" + Json.write(reply) + "\n").getBytes(StandardCharsets.UTF_8));
        }
        // The user's threads must not keep the process alive.
        System.exit(0);
    }

    private static String describe(Throwable error) {
        Throwable cause = error.getCause();
        boolean adds = cause != null && !(cause instanceof ClassNotFoundException && error instanceof LinkageError);
        return adds ? error + " [caused by: " + cause + "]" : error.toString();
    }

    /** The innermost place outside the JDK, whose classes are the ones in named modules. */
    private static String origin(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null) {
                return frame.getClassName().startsWith("Host") ? "" : " at " + frame.getFileName() + ":" + frame.getLineNumber();
            }
        }
        return "";
    }

    /** Unpacks a jar's lib/*.jar, as Flink does, into the host's own folder, which routerctl removes. */
    private static List<URL> librariesIn(File file) throws IOException {
        List<URL> urls = new ArrayList<>();
        if (!file.isFile()) {
            return urls;
        }
        Path scratch = Path.of(System.getProperty("java.class.path"));
        try (ZipFile jar = new ZipFile(file)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().startsWith("lib/") && entry.getName().endsWith(".jar")) {
                    Path copy = Files.createTempFile(scratch, "lib-", ".jar");
                    Files.copy(jar.getInputStream(entry), copy, StandardCopyOption.REPLACE_EXISTING);
                    urls.add(copy.toUri().toURL());
                }
            }
        }
        return urls;
    }

    private Host(Map<String, Object> start) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (Object entry : Json.list(start.get("path"))) {
            File file = new File((String) entry);
            urls.add(file.toURI().toURL());
            urls.addAll(librariesIn(file));
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getSystemClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        flink = new Flink(loader);
        args = Json.object(start.get("args"));
        boolean signal = "signal".equals(start.get("kind"));
        Class<?> api = flink.type(Flink.ROUTING + (signal ? "QualitySignal" : "CustomRoutingExecutor"));
        userClass = Class.forName((String) start.get("class"), true, loader);
        if (!api.isAssignableFrom(userClass)) {
            throw new ClassCastException(userClass.getName() + " does not implement " + api.getName());
        }
        if (!signal) {
            Object custom = flink.constant(Flink.ROUTING + "RoutingStrategyType", "CUSTOM");
            strategy = flink.make(Flink.ROUTING + "RoutingStrategy", custom, args, userClass.getName());
        }
    }

    private Map<String, Object> route(Map<String, Object> context) throws Exception {
        if (executor == null) {
            executor = run(this::construct);
        }
        List<Object> candidates = new ArrayList<>();
        for (Object item : Json.list(context.get("candidates"))) {
            Map<String, Object> candidate = Json.object(item);
            candidates.add(flink.make(Flink.ROUTING + "RoutingCandidate", candidate.get("name"), candidate.get("description")));
        }
        Object routing = flink.make(
                Flink.ROUTING + "RoutingContext",
                UUID.fromString((String) context.get("request_id")),
                context.get("router"),
                flink.messages(context.get("messages")),
                context.get("prompt_args"),
                candidates,
                context.get("default_model"));
        Object decision = call("CustomRoutingExecutor", "route", executor, strategy, routing);
        return read(decision, "selected_model", "getSelectedModel", "abstain", "isAbstain",
                "reason", "getReason", "score", "getScore", "metadata", "getMetadata");
    }

    private Map<String, Object> evaluate(Map<String, Object> context) throws Exception {
        Object quality = flink.make(
                Flink.ROUTING + "QualityContext",
                UUID.fromString((String) context.get("request_id")),
                context.get("router"),
                context.get("candidate"),
                context.get("tier_index"),
                context.get("tiers"),
                flink.messages(context.get("messages")),
                context.get("prompt_args"),
                flink.make(Flink.MESSAGES + "ChatResult", flink.message(Json.object(context.get("response")))),
                flink.tools(context.get("tools")));
        Object verdict = call("QualitySignal", "evaluate", run(this::construct), quality);
        return read(verdict, "escalate", "isEscalate", "reason", "getReason", "score", "getScore");
    }

    private Object construct() throws ReflectiveOperationException {
        try {
            return userClass.getConstructor(Map.class).newInstance(new HashMap<>(args));
        } catch (NoSuchMethodException noMapConstructor) {
            return userClass.getConstructor().newInstance();
        }
    }

    private Object call(String api, String name, Object target, Object... arguments) throws Exception {
        var method = flink.method(flink.type(Flink.ROUTING + api), name, arguments.length);
        Object result = run(() -> method.invoke(target, arguments));
        if (result == null) {
            throw new Thrown(new IllegalStateException(userClass.getName() + "." + name + " returned null"));
        }
        return result;
    }

    /** An Error or a missing class passes through: it mostly means that a library of the job is not on this classpath. */
    private static Object run(UserCode code) throws Thrown, InvocationTargetException {
        try {
            return code.run();
        } catch (InvocationTargetException wrapper) {
            if (wrapper.getCause() instanceof Error) {
                throw wrapper;
            }
            // A chain of causes may be a ring.
            Throwable cause = wrapper.getCause();
            for (int depth = 0; cause != null && depth < 20; depth++, cause = cause.getCause()) {
                if (cause instanceof ClassNotFoundException || cause instanceof LinkageError) {
                    throw wrapper;
                }
            }
            throw new Thrown(wrapper.getCause());
        } catch (ReflectiveOperationException unusable) {
            throw new Thrown(unusable);
        }
    }

    private Map<String, Object> read(Object result, String... keysAndGetters) throws Exception {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < keysAndGetters.length; i += 2) {
            Object value = flink.method(result.getClass(), keysAndGetters[i + 1], 0).invoke(result);
            boolean unwritable = value instanceof Double && !Double.isFinite((Double) value);
            fields.put(keysAndGetters[i], unwritable ? null : Json.plain(value, 0));
        }
        return fields;
    }
}

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import jdk.internal.misc.Unsafe;

/**
 * Runs a job's main as far as execute, and reports the plans of its agents.
 *
 * <p>Arguments: milliseconds to wait, Flink's classpath, the jar, its main class or "", and the
 * job's own. Each report is a line "routerctl KIND TEXT" on standard output; report.go reads them.
 * Flink is reached by reflection, so that this compiles without it and fits any of its versions.
 */
public class Host {
    private static final String CLIENT = "org.apache.flink.client.program.";
    private static final String CONFIGURATION = "org.apache.flink.configuration.";
    private static final String AGENT_PLAN = "org.apache.flink.agents.plan.AgentPlan";

    private static final PrintStream REPORTS =
            new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);

    public static void main(String[] args) {
        System.setOut(System.err);
        report("started", "");
        try {
            new Host(args).extract();
        } catch (Throwable failure) {
            reportFailure(failure);
        }
        report("done", "");
        // Neither the job's threads nor its shutdown hooks may keep the process.
        Runtime.getRuntime().halt(0);
    }

    private final long patience;
    private final ClassLoader flink;
    private final File jar;
    private final String mainClass;
    private final String[] jobArgs;

    private Host(String[] args) throws IOException {
        patience = Long.parseLong(args[0]);
        flink = new FlinkWithoutExecutors(args[1].split(File.pathSeparator));
        jar = new File(args[2]);
        mainClass = args[3].isEmpty() ? null : args[3];
        jobArgs = Arrays.copyOfRange(args, 4, args.length);
    }

    private void extract() throws Exception {
        if (flink.getResource(CLIENT.replace('.', '/') + "PackagedProgram.class") == null) {
            report("no-flink", "");
            return;
        }
        boolean steerable = MapOrder.steerable();
        List<String> plans = plansInTime();
        plans.forEach(plan -> report("plan", plan));
        report("executed", "");

        // Whatever took its order from Map.of or Set.of comes out backwards in a second run.
        if (steerable && plans.stream().anyMatch(plan -> plan.contains("\"model_router\""))) {
            MapOrder.set(true);
            plansInTime().forEach(plan -> report("mirrored", plan));
        }
    }

    private List<String> plansInTime() throws Exception {
        FutureTask<List<String>> task = new FutureTask<>(this::plans);
        Thread thread = new Thread(task, "main");
        thread.setContextClassLoader(flink);
        thread.start();
        try {
            return task.get(patience, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            report("hung", frameOfJob(thread.getStackTrace()));
            throw e;
        }
    }

    private List<String> plans() throws Exception {
        Object configuration = call(type(CONFIGURATION + "GlobalConfiguration"), "loadConfiguration");
        Object builder = call(type(CLIENT + "PackagedProgram"), "newBuilder");
        call(builder, "setJarFile", jar);
        call(builder, "setEntryPointClassName", mainClass);
        call(builder, "setArguments", (Object) jobArgs.clone());
        call(builder, "setConfiguration", configuration);
        Object program = call(builder, "build");
        report("running", "");
        Class<?> utilities = type(CLIENT + "PackagedProgramUtils");
        Object graph = call(utilities, "getPipelineFromProgram", program, configuration, 1, false);

        Map<Integer, String> plans = new TreeMap<>();
        for (Object node : (Collection<?>) call(graph, "getStreamNodes")) {
            Object plan = planIn(call(node, "getOperatorFactory"));
            if (plan != null) {
                plans.put((Integer) call(node, "getId"), toJson(plan));
            }
        }
        return new ArrayList<>(plans.values());
    }

    /** Finds the plan by its type, since the names of fields and operators change. */
    private static Object planIn(Object factory) throws IllegalAccessException {
        Class<?> owner = factory == null ? null : factory.getClass();
        for (; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getType().getName().equals(AGENT_PLAN)) {
                    field.setAccessible(true);
                    return field.get(factory);
                }
            }
        }
        return null;
    }

    /** Writes the text that the plan itself writes when the job is submitted. */
    private static String toJson(Object plan) throws Exception {
        ClassLoader loader = plan.getClass().getClassLoader();
        Class<?> mapper = loader.loadClass("com.fasterxml.jackson.databind.ObjectMapper");
        return (String) call(mapper.getConstructor().newInstance(), "writeValueAsString", plan);
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return flink.loadClass(name);
    }

    /** Calls the public method of that name and arity on an object, or a static one on a class. */
    private static Object call(Object target, String name, Object... args) throws Exception {
        Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == args.length) {
                return method.invoke(target, args);
            }
        }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    /** Reports each cause, outermost first, and where in the job the innermost arose. */
    private static void reportFailure(Throwable failure) {
        final int mostCauses = 20;
        String frame = "";
        for (int i = 0; failure != null && i < mostCauses; i++, failure = failure.getCause()) {
            if (failure instanceof ExecutionException || failure instanceof InvocationTargetException) {
                continue;
            }
            report("cause", failure.toString());
            String inJob = frameOfJob(failure.getStackTrace());
            frame = inJob.isEmpty() ? frame : inJob;
        }
        report("frame", frame);
    }

    private static String frameOfJob(StackTraceElement[] stack) {
        String notTheJob = "(java|jdk|sun|org\\.apache\\.flink|com\\.fasterxml|org\\.yaml)\\..*|Host.*|.*AgentLoader";
        for (StackTraceElement frame : stack) {
            if (!frame.getClassName().matches(notTheJob)) {
                return frame.toString();
            }
        }
        return "";
    }

    private static void report(String kind, String text) {
        // The first line break ends whatever a program that the job started has left unfinished.
        REPORTS.print("\nrouterctl " + kind + " " + text.replace('\n', '\0') + "\n");
    }
}

/** Flink's classes, less those that run a job, so that not even an explicit environment does. */
class FlinkWithoutExecutors extends URLClassLoader {
    private static final Pattern RUNS_JOBS =
            Pattern.compile("org\\.apache\\.flink\\..*\\.(executors\\.\\w+ExecutorFactory|MiniCluster)");

    FlinkWithoutExecutors(String[] classpath) throws IOException {
        super(new URL[0], ClassLoader.getSystemClassLoader());
        for (String entry : classpath) {
            addURL(new File(entry).toURI().toURL());
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (RUNS_JOBS.matcher(name).matches()) {
            // After a ClassNotFoundException, a jar that packs Flink would use its own copy.
            throw new IllegalStateException("extract starts no cluster");
        }
        return super.loadClass(name, resolve);
    }
}

/**
 * The order in which Map.of and Set.of iterate, which each JVM draws at random as it starts.
 * Setting it makes a run repeatable, and shows for certain what depends on it, even through a copy.
 */
class MapOrder {
    /** Reports whether this JDK's order can be set, and leaves it forwards. */
    static boolean steerable() {
        try {
            Map<String, String> probe = Map.of("a", "", "b", "");
            set(true);
            String backwards = probe.toString();
            set(false);
            return !backwards.equals(probe.toString());
        } catch (ReflectiveOperationException | LinkageError e) {
            return false;
        }
    }

    /** The salt picks the slot at which iteration starts. These values mirror a map of two. */
    static void set(boolean backwards) throws ReflectiveOperationException {
        Unsafe memory = Unsafe.getUnsafe();
        Class<?> collections = Class.forName("java.util.ImmutableCollections");
        for (Field field : collections.getDeclaredFields()) {
            if (field.getName().equals("SALT")) { // Java 11, where its sign is the direction
                memory.putInt(collections, memory.staticFieldOffset(field), backwards ? -3 : 0);
            } else if (field.getName().equals("SALT32L")) {
                memory.putLong(collections, memory.staticFieldOffset(field), backwards ? 0 : 0xFFFF_FFFFL);
            } else if (field.getName().equals("REVERSE")) { // which, despite its name, counts up
                memory.putBoolean(collections, memory.staticFieldOffset(field), !backwards);
            }
        }
    }
}

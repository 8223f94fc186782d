import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.agents.api.chat.messages.ChatMessage;
import org.apache.flink.agents.api.chat.messages.MessageRole;
import org.apache.flink.agents.api.chat.model.routing.RoutingCandidate;
import org.apache.flink.agents.api.chat.model.routing.RoutingContext;
import org.apache.flink.agents.api.chat.model.routing.RoutingDecision;
import routerctl.Classifier;

/** Runs the classifier on a list of jobs from standard input, as package javatest writes it. */
public final class Harness {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("characters")) {
            printCharacters();
            return;
        }
        for (Object item : (List<?>) read(new DataInputStream(new BufferedInputStream(System.in)))) {
            Map<String, Object> job = map(item);
            try {
                Classifier classifier = new Classifier(map(job.get("args")));
                if (args[0].equals("time")) {
                    printMicroseconds(classifier, contexts(job));
                } else {
                    printDecisions(classifier, contexts(job));
                }
            } catch (IllegalStateException | IllegalArgumentException fault) {
                System.out.println(fault.getMessage());
            }
        }
    }

    private static void printDecisions(Classifier classifier, List<RoutingContext> contexts) {
        for (RoutingContext context : contexts) {
            RoutingDecision decision = classifier.route(null, context);
            String model = decision.isAbstain() ? "-" : decision.getSelectedModel();
            long score = Double.doubleToLongBits(decision.getScore());
            System.out.println(model + " " + score + " " + decision.getReason());
        }
    }

    /** The first half of the rounds warms the JIT up. */
    private static void printMicroseconds(Classifier classifier, List<RoutingContext> contexts) {
        int rounds = 20;
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long start = 0;
        double scores = 0;
        for (int round = -rounds; round < rounds; round++) {
            if (round == 0) {
                start = clock.getCurrentThreadCpuTime();
            }
            for (RoutingContext context : contexts) {
                scores += classifier.route(null, context).getScore();
            }
        }
        double each = (clock.getCurrentThreadCpuTime() - start) / 1e3 / rounds / contexts.size();
        System.out.println(each + " " + scores);
    }

    /** Prints a checksum of how each block of 4,096 code points is folded and classified. */
    private static void printCharacters() throws ReflectiveOperationException {
        Class<?> text = Class.forName("routerctl.Classifier$Text");
        Method fold = text.getDeclaredMethod("fold", int.class);
        Method kindOf = text.getDeclaredMethod("kindOf", int.class);
        fold.setAccessible(true);
        kindOf.setAccessible(true);
        int sum = 0;
        for (int c = 0; c <= Character.MAX_CODE_POINT; c++) {
            int folded = (Integer) fold.invoke(null, c);
            sum = 31 * (31 * sum + folded) + ((Enum<?>) kindOf.invoke(null, folded)).ordinal();
            if (c % 4096 == 4095) {
                System.out.println(sum);
            }
        }
    }

    private static List<RoutingContext> contexts(Map<String, Object> job) {
        List<RoutingCandidate> candidates = new ArrayList<>();
        for (Object name : (List<?>) job.get("candidates")) {
            candidates.add(new RoutingCandidate((String) name, ""));
        }
        List<RoutingContext> contexts = new ArrayList<>();
        for (Object item : (List<?>) job.get("requests")) {
            Map<String, Object> request = map(item);
            ChatMessage message = new ChatMessage(MessageRole.USER, (String) request.get("text"));
            List<ChatMessage> messages = Collections.nCopies(((Long) request.get("messages")).intValue(), message);
            contexts.add(new RoutingContext(new UUID(0, 0), "router", messages, map(request.get("args")), candidates, null));
        }
        return contexts;
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> map(Object value) {
        return (Map<String, Object>) value;
    }

    private static Object read(DataInputStream in) throws IOException {
        switch (in.readByte()) {
            case 's':
                char[] units = new char[in.readInt()];
                for (int i = 0; i < units.length; i++) {
                    units[i] = in.readChar();
                }
                return new String(units);
            case 'i':
                return in.readLong();
            case 'f':
                return in.readDouble();
            case 'b':
                return in.readBoolean();
            case 'l':
                List<Object> items = new ArrayList<>();
                for (int left = in.readInt(); left > 0; left--) {
                    items.add(read(in));
                }
                return items;
            case 'm':
                Map<Object, Object> fields = new HashMap<>();
                for (int left = in.readInt(); left > 0; left--) {
                    fields.put(read(in), read(in));
                }
                return fields;
            default:
                return null;
        }
    }
}

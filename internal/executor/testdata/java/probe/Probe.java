package probe;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.agents.api.chat.messages.*;
import org.apache.flink.agents.api.chat.model.routing.*;

/** Does what the last user message says. */
public class Probe implements CustomRoutingExecutor {
    private static int constructions;
    private int calls;

    public Probe() {
        throw new AssertionError("the map constructor comes first");
    }

    public Probe(Map<String, Object> args) {
        if (args.remove("fail_once") != null && constructions++ == 0) {
            throw new IllegalStateException("not yet");
        }
    }

    @Override
    public RoutingDecision route(RoutingStrategy strategy, RoutingContext context) throws Exception {
        calls++;
        switch (context.lastUserMessage()) {
            case "count":
                return say("call " + calls);
            case "abstain":
                return RoutingDecision.abstain();
            case "stranger":
                return RoutingDecision.of("huge");
            case "throw":
                throw new IllegalArgumentException("no idea");
            case "nothing":
                return null;
            case "library":
                throw new NoClassDefFoundError("org/slf4j/Logger");
            case "driver":
                try {
                    return say(Class.forName("absent.Driver").getName());
                } catch (ClassNotFoundException missing) {
                    throw new IllegalStateException("no driver", missing);
                }
            case "print":
                System.out.println("{\"id\":" + calls + ",\"error\":\"printed\"}");
                new FileOutputStream(FileDescriptor.out).write("no line end".getBytes());
                return say("read " + System.in.read());
            case "exit":
                System.exit(3);
                return null;
            case "rich":
                return RoutingDecision.builder("pro").score(0.25).metadata("list", List.of(1, "é"))
                        .metadata("array", new int[] {7}).metadata("odd", Double.NaN).metadata("none", null).build();
            case "args":
                List<String> args = new ArrayList<>();
                strategy.getArguments().forEach((key, value) -> args.add(key + "=" + value + ":" + value.getClass().getSimpleName()));
                return say(args.toString());
            case "context":
                RoutingCandidate first = context.getCandidates().get(0);
                return say(context.getRequestId() + " " + context.getRouter() + " " + first.getDescription() + " "
                        + context.getDefaultModel().get() + " " + context.getPromptArgs() + " " + context.firstUserMessage());
            case "history":
                return say(describe(context.getMessages()));
            default:
                return say(context.lastUserMessage());
        }
    }

    private static RoutingDecision say(String reason) {
        return RoutingDecision.builder("lite").reason(reason).build();
    }

    /** Lists every getter's value, so that one probe serves each version of the message classes. */
    private static String describe(Object value) throws Exception {
        if (value instanceof List) {
            List<String> items = new ArrayList<>();
            for (Object item : (List<?>) value) {
                items.add(describe(item));
            }
            return items.toString();
        }
        Map<Object, String> fields = new TreeMap<>();
        if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                fields.put(entry.getKey(), describe(entry.getValue()));
            }
        } else if (value instanceof ChatMessage || value instanceof ContentBlock) {
            for (Method getter : value.getClass().getMethods()) {
                if (getter.getName().matches("(?!getClass)(get|is)[A-Z].*")) {
                    fields.put(getter.getName(), describe(getter.invoke(value)));
                }
            }
            fields.values().removeAll(List.of("", "[]", "{}", "null"));
        } else {
            return String.valueOf(value);
        }
        return fields.toString();
    }
}

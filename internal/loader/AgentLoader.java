package routerctl;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.flink.agents.api.AgentsExecutionEnvironment;
import org.apache.flink.agents.api.agents.Agent;
import org.apache.flink.agents.api.resource.ResourceDescriptor;
import org.apache.flink.agents.api.resource.ResourceType;

/**
 * Loads agent files that declare routers, which Flink Agents 0.4 accepts only from Java code.
 * Call it in place of {@code loadYaml}, and before {@code apply}:
 *
 * <pre>
 * AgentLoader.load(agentsEnv, "plan.yaml");
 * agentsEnv.fromDataStream(requests, key).apply("assistant").toDataStream();
 * </pre>
 *
 * <p>Flink loads everything but {@code model_routers}. Each router is then added where it was
 * written: to its agent, or to the environment if it is shared.
 *
 * <p>Written by {@code routerctl loader}. It needs only what Flink Agents brings.
 */
public final class AgentLoader {

    private static final String ROUTER_CLASS =
            "org.apache.flink.agents.api.chat.model.routing.ModelRouter";

    /** Where routers are declared: at the top of a file, or in one of its agents. */
    private static final Pattern ROUTER_SECTION = Pattern.compile("(/agents/\\d+)?/model_routers");

    private static final ObjectMapper YAML =
            new ObjectMapper(new YAMLFactory())
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** What this class reads of a file, or of an agent in it. */
    private static final class Scope {
        public String name;
        public List<Scope> agents;
        public List<Map<String, Object>> model_routers;
    }

    private AgentLoader() {}

    /**
     * Loads files by name, in order. A name is looked for in the job's jar first, so that a stray
     * file cannot replace the one that was shipped, and then on disk.
     */
    public static void load(AgentsExecutionEnvironment env, String... names) {
        ClassLoader jar = AgentLoader.class.getClassLoader();
        for (String name : names) {
            try (InputStream packed = jar.getResourceAsStream(name.replaceFirst("^/", ""))) {
                if (packed != null) {
                    loadText(env, name, new String(packed.readAllBytes(), StandardCharsets.UTF_8));
                } else if (Files.exists(Path.of(name))) {
                    load(env, Path.of(name));
                } else {
                    throw new IllegalArgumentException(
                            name + " is neither in the job's jar nor at "
                                    + Path.of(name).toAbsolutePath()
                                    + ": pack it into the jar as a resource");
                }
            } catch (IOException e) {
                throw failure(name, e);
            }
        }
    }

    /** Loads files from disk, in order. */
    public static void load(AgentsExecutionEnvironment env, Path... paths) {
        for (Path path : paths) {
            try {
                loadText(env, path.toString(), Files.readString(path));
            } catch (IOException e) {
                throw failure(path.toString(), e);
            }
        }
    }

    private static void loadText(AgentsExecutionEnvironment env, String file, String text)
            throws IOException {
        Scope top = YAML.readValue(text, Scope.class);
        if (top == null) {
            throw new IllegalArgumentException(file + " is empty");
        }
        handToFlink(env, file, withoutRouters(text));

        addRouters(file, top, (name, router) ->
                env.addResource(name, ResourceType.MODEL_ROUTER, router));
        for (Scope declared : orNone(top.agents)) {
            // A sub-agent is an agent that another one names, so it gets its routers here too.
            Agent agent = env.getAgents().get(declared.name);
            addRouters(file + ": agent '" + declared.name + "'", declared, (name, router) ->
                    agent.addResource(name, ResourceType.MODEL_ROUTER, router));
        }
    }

    /**
     * Overwrites the router sections with spaces. Flink thus reads all else exactly as it was
     * written, and the line numbers in its errors hold for the real file.
     */
    private static String withoutRouters(String text) throws IOException {
        int[] characters = text.codePoints().toArray();
        try (JsonParser parser = YAML.createParser(text)) {
            parser.nextToken();
            while (!parser.getParsingContext().inRoot()) {
                if (!atRouterSection(parser)) {
                    parser.nextToken();
                    continue;
                }
                int start = offset(parser);
                parser.nextToken();
                parser.skipChildren();
                parser.nextToken();
                for (int i = start; i < offset(parser); i++) {
                    boolean endsLine = characters[i] == '\n' || characters[i] == '\r';
                    characters[i] = endsLine ? characters[i] : ' ';
                }
            }
        }
        return new String(characters, 0, characters.length);
    }

    private static boolean atRouterSection(JsonParser parser) {
        String path = parser.getParsingContext().pathAsPointer().toString();
        return parser.hasToken(JsonToken.FIELD_NAME) && ROUTER_SECTION.matcher(path).matches();
    }

    private static int offset(JsonParser parser) {
        return (int) parser.currentTokenLocation().getCharOffset();
    }

    /** Flink reads only files, so the text passes through one that only this user can open. */
    private static void handToFlink(AgentsExecutionEnvironment env, String file, String text)
            throws IOException {
        if (YAML.readTree(text).isEmpty()) {
            return; // The file held only routers.
        }
        Path copy = Files.createTempFile("agents-", ".yaml");
        try {
            Files.writeString(copy, text);
            env.loadYaml(copy);
        } catch (RuntimeException e) {
            String message = String.valueOf(e.getMessage()).replace(copy.toString(), file);
            throw new IllegalArgumentException(file + ": " + message, e.getCause());
        } finally {
            Files.delete(copy);
        }
    }

    private static void addRouters(
            String where, Scope scope, BiConsumer<String, ResourceDescriptor> add) {
        int position = 0;
        for (Map<String, Object> entry : orNone(scope.model_routers)) {
            position++;
            if (entry == null || entry.get("name") == null) {
                throw new IllegalArgumentException(where + ": router " + position + " has no name");
            }
            String name = entry.get("name").toString();
            try {
                add.accept(name, describe(entry));
            } catch (RuntimeException e) {
                throw failure(where + ": router '" + name + "'", e);
            }
        }
    }

    private static ResourceDescriptor describe(Map<String, Object> entry) {
        if (!"java".equals(entry.get("type"))) {
            throw new IllegalArgumentException("add 'type: java', since only Java has routers");
        }
        if (!(entry.get("candidates") instanceof List)) {
            throw new IllegalArgumentException("add 'candidates', a list of chat models");
        }
        // The first rule that matches wins. Jackson's maps keep the order of the file.
        Map<String, Object> arguments = new LinkedHashMap<>(entry);
        arguments.keySet().removeAll(List.of("name", "clazz", "type"));
        return new ResourceDescriptor(ROUTER_CLASS, arguments);
    }

    private static <T> List<T> orNone(List<T> list) {
        return list == null ? List.of() : list;
    }

    private static IllegalArgumentException failure(String where, Exception cause) {
        String problem = cause instanceof IOException ? cause.toString() : cause.getMessage();
        return new IllegalArgumentException(where + ": " + problem, cause);
    }
}

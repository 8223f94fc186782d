package org.apache.flink.agents.api;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.agents.api.agents.Agent;
import org.apache.flink.agents.api.resource.ResourceDescriptor;
import org.apache.flink.agents.api.resource.ResourceType;
import org.apache.flink.agents.plan.AgentPlan;
import org.apache.flink.agents.runtime.operator.ActionExecutionOperatorFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A stand-in. Like 0.4's, its loadYaml refuses a section that it does not know. */
public class AgentsExecutionEnvironment {
    /** A file, or an agent in it. */
    public static class Scope {
        public String name;
        public List<Scope> agents = List.of();
        public List<Map<String, Object>> chat_model_connections = List.of();
        public List<Map<String, Object>> chat_model_setups = List.of();
        public List<Map<String, String>> subagents = List.of();
    }

    /** What fromDataStream returns. */
    public class Builder {
        private DataStream<?> input;
        private AgentPlan plan;

        public Builder apply(String name) {
            Agent agent = agents.get(name);
            shared.getResources().forEach((type, resources) -> resources.forEach(
                    agent.getResources().computeIfAbsent(type, any -> new HashMap<>())::putIfAbsent));
            plan = new AgentPlan(agent, name);
            return this;
        }

        public DataStream<Object> toDataStream() {
            TypeInformation<Object> output = TypeInformation.of(Object.class);
            return input.transform("agent", output, new ActionExecutionOperatorFactory<>(plan));
        }
    }

    private final Map<String, Agent> agents = new HashMap<>();
    private final Agent shared = new Agent();

    public static AgentsExecutionEnvironment getExecutionEnvironment(StreamExecutionEnvironment env) {
        return new AgentsExecutionEnvironment();
    }

    public Map<String, Agent> getAgents() {
        return agents;
    }

    public AgentsExecutionEnvironment addResource(String name, ResourceType type, Object resource) {
        shared.addResource(name, type, resource);
        return this;
    }

    public <T, K> Builder fromDataStream(DataStream<T> input, KeySelector<T, K> key) {
        Builder builder = new Builder();
        builder.input = input.keyBy(key);
        return builder;
    }

    public void loadYaml(Path... paths) {
        for (Path path : paths) {
            try {
                Scope file = new YAMLMapper().readValue(path.toFile(), Scope.class);
                file.agents.forEach(declared -> agents.put(declared.name, new Agent()));
                file.agents.forEach(declared -> fill(agents.get(declared.name), declared));
                fill(shared, file);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot read " + path, e);
            }
        }
    }

    private void fill(Agent agent, Scope scope) {
        scope.chat_model_connections.forEach(
                entry -> add(agent, ResourceType.CHAT_MODEL_CONNECTION, "Connection", entry));
        scope.chat_model_setups.forEach(entry -> add(agent, ResourceType.CHAT_MODEL, "Setup", entry));
        scope.subagents.forEach(entry ->
                agent.addResource(entry.get("name"), ResourceType.AGENT, agents.get(entry.get("agent"))));
    }

    private static void add(Agent agent, ResourceType type, String suffix, Map<String, Object> entry) {
        String name = (String) entry.remove("name");
        String clazz = (String) entry.remove("clazz");
        entry.remove("type");
        if (clazz.equals("ollama")) {
            clazz = "org.apache.flink.agents.integrations.chatmodels.ollama.OllamaChatModel" + suffix;
        }
        agent.addResource(name, type, new ResourceDescriptor(clazz, entry));
    }
}

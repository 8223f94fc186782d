package com.example;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.agents.api.AgentsExecutionEnvironment;
import org.apache.flink.agents.api.agents.Agent;
import org.apache.flink.agents.api.resource.ResourceDescriptor;
import org.apache.flink.agents.api.resource.ResourceType;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job that loads plan.yaml and applies its assistant, or does what its first argument says. */
public class Job {
    public static void main(String[] args) throws Exception {
        String mode = args.length == 0 ? "" : args[0];
        StreamExecutionEnvironment env = mode.equals("own-cluster")
                ? new StreamExecutionEnvironment(Configuration.fromMap(Map.of("execution.target", "local")))
                : StreamExecutionEnvironment.getExecutionEnvironment();
        AgentsExecutionEnvironment agentsEnv = AgentsExecutionEnvironment.getExecutionEnvironment(env);
        DataStream<String> requests = env.fromData("Hello");
        KeySelector<String, String> key = request -> request;
        System.out.println("starting");
        switch (mode) {
            case "throw":
                throw new IllegalStateException("no topic, for api_key=sk-live-4f9a8b7c6d5e4f3a2b1c");
            case "hang":
                Process child = new ProcessBuilder("sleep", "600").inheritIO().start();
                Files.writeString(Path.of(args[1]), Long.toString(child.pid()));
                child.waitFor();
                break;
            case "return":
                return;
            case "exit":
                System.exit(3);
                break;
            case "no-agent":
            case "own-cluster":
                requests.print();
                break;
            case "map-of":
                // The copy hides from any look at its class where the order came from.
                Map<String, String> rules = new LinkedHashMap<>(Map.of("lite", "hello", "pro", "refund"));
                ResourceDescriptor router = new ResourceDescriptor("ModelRouter", Map.of(
                        "candidates", List.of("lite", "pro"),
                        "strategy_type", "rule_based",
                        "strategy_args", Map.of("rules", rules)));
                agentsEnv.getAgents().put("coded", new Agent().addResource("r", ResourceType.MODEL_ROUTER, router));
                agentsEnv.fromDataStream(requests, key).apply("coded").toDataStream();
                break;
            case "files":
                routerctl.AgentLoader.load(agentsEnv, args[1].split(","));
                for (String agent : args[2].split(",")) {
                    agentsEnv.fromDataStream(requests, key).apply(agent).toDataStream();
                }
                break;
            case "load-each":
                for (String file : args[1].split(",")) {
                    try {
                        routerctl.AgentLoader.load(AgentsExecutionEnvironment.getExecutionEnvironment(env), file);
                        System.out.println(file + ": loaded");
                    } catch (IllegalArgumentException e) {
                        System.out.println(e.getMessage() + " / " + e.getCause());
                    }
                }
                return;
            default:
                routerctl.AgentLoader.load(agentsEnv, "plan.yaml");
                agentsEnv.fromDataStream(requests, key).apply("assistant").toDataStream();
        }
        env.execute();
    }
}

package org.apache.flink.agents.api.chat.model.routing;

import java.util.LinkedHashMap;
import java.util.Map;

public final class Strategies {
    private Strategies() {}

    public static RoutingStrategy rules(Map<String, String> rules) {
        Map<String, String> ordered = new LinkedHashMap<>(rules != null ? rules : Map.of());
        Map<String, Object> arguments = Map.of(RoutingStrategy.ARG_RULES, ordered);
        return new RoutingStrategy(RoutingStrategyType.RULE_BASED, arguments, null);
    }

    public static RoutingStrategy llm(String judge) {
        return llm(judge, null);
    }

    public static RoutingStrategy llm(String judge, String template) {
        Map<String, Object> arguments = new LinkedHashMap<>();
        arguments.put(RoutingStrategy.ARG_JUDGE_MODEL, judge);
        arguments.computeIfAbsent(RoutingStrategy.ARG_PROMPT_TEMPLATE, key -> template);
        return new RoutingStrategy(RoutingStrategyType.LLM_JUDGE, arguments, null);
    }

    public static RoutingStrategy custom(Class<? extends CustomRoutingExecutor> executor) {
        return custom(executor, Map.of());
    }

    public static RoutingStrategy custom(
            Class<? extends CustomRoutingExecutor> executor, Map<String, Object> arguments) {
        return custom(executor.getName(), arguments);
    }

    public static RoutingStrategy custom(String executorClass, Map<String, Object> arguments) {
        return new RoutingStrategy(RoutingStrategyType.CUSTOM, arguments, executorClass);
    }
}

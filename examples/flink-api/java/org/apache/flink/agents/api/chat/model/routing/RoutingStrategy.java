package org.apache.flink.agents.api.chat.model.routing;

import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

public final class RoutingStrategy implements Serializable {
    public static final String ARG_RULES = "rules";
    public static final String ARG_JUDGE_MODEL = "judge_model";
    public static final String ARG_PROMPT_TEMPLATE = "prompt_template";
    public static final String ARG_MAX_CONTEXT_CHARS = "max_context_chars";
    public static final int RULE_PATTERN_FLAGS = Pattern.CASE_INSENSITIVE;

    private static final long serialVersionUID = 1L;

    private final RoutingStrategyType type;
    private final Map<String, Object> arguments;
    private final String executorClass;

    public RoutingStrategy(
            RoutingStrategyType type, Map<String, Object> arguments, String executorClass) {
        Checks.require(type != null, "a strategy needs a type");
        Checks.require(
                type == RoutingStrategyType.CUSTOM ? Checks.isText(executorClass) : executorClass == null,
                "a custom strategy names an executor class, and no other does");
        Map<String, Object> ordered = new LinkedHashMap<>(arguments != null ? arguments : Map.of());
        this.type = type;
        this.arguments = Collections.unmodifiableMap(ordered);
        this.executorClass = executorClass;
        if (type == RoutingStrategyType.LLM_JUDGE) {
            checkJudge();
        } else if (type == RoutingStrategyType.RULE_BASED) {
            rules().forEach(RoutingStrategy::checkRule);
        }
    }

    private void checkJudge() {
        Object template = arguments.get(ARG_PROMPT_TEMPLATE);
        Object cap = arguments.get(ARG_MAX_CONTEXT_CHARS);
        Checks.require(Checks.isText(arguments.get(ARG_JUDGE_MODEL)), "a judge needs a model");
        Checks.require(template == null || Checks.isText(template), "the template has no text");
        Checks.require(
                cap == null || cap instanceof Number && ((Number) cap).intValue() >= 1,
                "max_context_chars is no number from 1 up");
    }

    private static void checkRule(Object candidate, Object pattern) {
        Checks.require(
                Checks.isText(candidate) && pattern instanceof String,
                "a rule is a candidate's name and a pattern");
        Pattern.compile((String) pattern, RULE_PATTERN_FLAGS);
    }

    Map<?, ?> rules() {
        Object rules = type == RoutingStrategyType.RULE_BASED ? arguments.get(ARG_RULES) : null;
        Checks.require(rules == null || rules instanceof Map, "the rules are no map");
        return rules != null ? (Map<?, ?>) rules : Map.of();
    }

    public RoutingStrategy withMaxContextChars(int cap) {
        if (type != RoutingStrategyType.LLM_JUDGE) {
            throw new IllegalStateException("only a judge has a context to cap");
        }
        Map<String, Object> capped = new LinkedHashMap<>(arguments);
        capped.put(ARG_MAX_CONTEXT_CHARS, cap);
        return new RoutingStrategy(type, capped, executorClass);
    }

    public RoutingStrategyType getType() {
        return type;
    }

    public Map<String, Object> getArguments() {
        return arguments;
    }

    public String getExecutorClass() {
        return executorClass;
    }
}

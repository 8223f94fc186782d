package org.apache.flink.agents.api.chat.model.routing;

import java.util.Locale;

public enum RoutingStrategyType {
    RULE_BASED,
    LLM_JUDGE,
    CUSTOM;

    public static RoutingStrategyType fromTag(String tag) {
        return valueOf(String.valueOf(tag).toUpperCase(Locale.ROOT));
    }

    public String tag() {
        return name().toLowerCase(Locale.ROOT);
    }
}

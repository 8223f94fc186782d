package org.apache.flink.agents.api.resource;

import java.util.Locale;
import java.util.stream.Stream;

public enum ResourceType {
    CHAT_MODEL,
    CHAT_MODEL_CONNECTION,
    DECISION_MODEL,
    DECISION_MODEL_CONNECTION,
    EMBEDDING_MODEL,
    EMBEDDING_MODEL_CONNECTION,
    VECTOR_STORE,
    PROMPT,
    TOOL,
    MCP_SERVER,
    SKILLS,
    MODEL_ROUTER,
    AGENT;

    public static ResourceType fromValue(String value) {
        return Stream.of(values())
                .filter(type -> type.getValue().equals(value))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("no resource type is named " + value));
    }

    public String getValue() {
        return name().toLowerCase(Locale.ROOT);
    }
}

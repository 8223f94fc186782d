package org.apache.flink.agents.api.chat.messages;

import java.util.Locale;
import java.util.stream.Stream;

public enum MessageRole {
    USER,
    ASSISTANT,
    SYSTEM,
    TOOL;

    public static MessageRole fromValue(String value) {
        return Stream.of(values())
                .filter(role -> role.getValue().equals(value))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("no role is named " + value));
    }

    public String getValue() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return getValue();
    }
}

package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

public final class ReasoningBlock extends ContentBlock {
    private final String text;
    private final Map<String, Object> metadata;

    public ReasoningBlock(String text) {
        this(text, null);
    }

    public ReasoningBlock(String text, Map<String, Object> metadata) {
        this.text = text;
        this.metadata = orEmpty(metadata);
    }

    public String getText() {
        return text;
    }

    public Map<String, Object> getMetadata() {
        return metadata;
    }

    @Override
    public String getType() {
        return "reasoning";
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(text, metadata);
    }
}

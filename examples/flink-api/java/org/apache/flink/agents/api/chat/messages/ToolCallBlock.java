package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

public final class ToolCallBlock extends ContentBlock {
    private final String callId;
    private final String name;
    private final Map<String, Object> input;
    private final Map<String, Object> metadata;

    public ToolCallBlock(String callId, String name, Map<String, Object> input) {
        this(callId, name, input, null);
    }

    public ToolCallBlock(
            String callId, String name, Map<String, Object> input, Map<String, Object> metadata) {
        this.callId = filled(callId, "the call's id");
        this.name = filled(name, "the tool's name");
        this.input = orEmpty(input);
        this.metadata = orEmpty(metadata);
    }

    public String getCallId() {
        return callId;
    }

    public String getName() {
        return name;
    }

    public Map<String, Object> getInput() {
        return input;
    }

    public Map<String, Object> getMetadata() {
        return metadata;
    }

    @Override
    public String getType() {
        return "tool_call";
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(callId, name, input, metadata);
    }
}

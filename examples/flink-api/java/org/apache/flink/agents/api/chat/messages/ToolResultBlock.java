package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

public final class ToolResultBlock extends ContentBlock {
    private final String callId;
    private final List<DataContentBlock> blocks;
    private final boolean error;
    private final Map<String, Object> metadata;

    public ToolResultBlock(String callId, List<? extends DataContentBlock> blocks, boolean error) {
        this(callId, blocks, error, null);
    }

    public ToolResultBlock(
            String callId,
            List<? extends DataContentBlock> blocks,
            boolean error,
            Map<String, Object> metadata) {
        this.callId = filled(callId, "the call's id");
        this.blocks = List.copyOf(blocks);
        this.error = error;
        this.metadata = orEmpty(metadata);
    }

    public String getCallId() {
        return callId;
    }

    public List<DataContentBlock> getBlocks() {
        return blocks;
    }

    public boolean isError() {
        return error;
    }

    public Map<String, Object> getMetadata() {
        return metadata;
    }

    public String getText() {
        return textOf(blocks);
    }

    @Override
    public String getType() {
        return "tool_result";
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(callId, blocks, error, metadata);
    }
}

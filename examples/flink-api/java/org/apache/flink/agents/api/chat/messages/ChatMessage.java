package org.apache.flink.agents.api.chat.messages;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

public final class ChatMessage extends Value {
    private final MessageRole role;
    private final List<ContentBlock> blocks;
    private final Map<String, Object> metadata;

    public ChatMessage(MessageRole role, String text) {
        this(role, Objects.toString(text, "").isEmpty() ? List.of() : List.of(TextBlock.of(text)));
    }

    public ChatMessage(MessageRole role, List<? extends ContentBlock> blocks) {
        this(role, blocks, null);
    }

    public ChatMessage(
            MessageRole role, List<? extends ContentBlock> blocks, Map<String, Object> metadata) {
        this.role = Objects.requireNonNull(role);
        this.blocks = List.copyOf(blocks);
        this.metadata = orEmpty(metadata);
        for (ContentBlock block : blocks) {
            require(mayHold(block), "a " + role + " message holds no " + block.getType() + " block");
        }
        require(role != MessageRole.TOOL || blocks.size() == 1, "a tool message holds one result");
        long ids = getToolCalls().stream().map(ToolCallBlock::getCallId).distinct().count();
        require(ids == getToolCalls().size(), "two tool calls of a message have the same id");
    }

    private boolean mayHold(ContentBlock block) {
        switch (role) {
            case SYSTEM:
                return block instanceof TextBlock;
            case USER:
                return block instanceof DataContentBlock;
            case TOOL:
                return block instanceof ToolResultBlock;
            default:
                return !(block instanceof ToolResultBlock);
        }
    }

    public static ChatMessage system(String text) {
        return new ChatMessage(MessageRole.SYSTEM, text);
    }

    public static ChatMessage user(String text) {
        return new ChatMessage(MessageRole.USER, text);
    }

    public static ChatMessage user(List<? extends ContentBlock> blocks) {
        return new ChatMessage(MessageRole.USER, blocks);
    }

    public static ChatMessage assistant(String text) {
        return new ChatMessage(MessageRole.ASSISTANT, text);
    }

    public static ChatMessage assistant(List<? extends ContentBlock> blocks) {
        return new ChatMessage(MessageRole.ASSISTANT, blocks);
    }

    public static ChatMessage tool(ToolResultBlock result) {
        return new ChatMessage(MessageRole.TOOL, List.of(result));
    }

    public static int findFirstSystemMessage(List<ChatMessage> messages) {
        List<MessageRole> roles = new ArrayList<>();
        messages.forEach(message -> roles.add(message.role));
        return roles.indexOf(MessageRole.SYSTEM);
    }

    public MessageRole getRole() {
        return role;
    }

    public List<ContentBlock> getBlocks() {
        return blocks;
    }

    public Map<String, Object> getMetadata() {
        return metadata;
    }

    public String getText() {
        return textOf(blocks);
    }

    public List<ToolCallBlock> getToolCalls() {
        return List.of(only(ToolCallBlock.class, blocks).toArray(ToolCallBlock[]::new));
    }

    public ChatMessage withBlocks(List<? extends ContentBlock> others) {
        return new ChatMessage(role, others, metadata);
    }

    public ChatMessage withMetadata(Map<String, Object> other) {
        return new ChatMessage(role, blocks, other);
    }

    @Override
    public String toString() {
        return role + ": " + getText();
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(role, blocks, metadata);
    }
}

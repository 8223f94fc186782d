package org.apache.flink.agents.api.chat.messages;

public abstract class ContentBlock extends Value {
    public abstract String getType();
}

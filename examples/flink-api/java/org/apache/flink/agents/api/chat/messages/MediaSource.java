package org.apache.flink.agents.api.chat.messages;

public abstract class MediaSource extends Value {
    public abstract String getType();

    public Long getSizeBytes() {
        return null;
    }
}
